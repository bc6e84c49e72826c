package convention

import (
	"cmp"
	"fmt"
	"strings"
)

const (
	gatewayGroup      = "gateway.networking.k8s.io"
	gatewayConvention = "Gateway API"
)

// readGatewayAPI reads the kinds of the Gateway API, and routes of other groups that have its parentRefs and
// status.parents. It reports false for any other object.
func (s *subject) readGatewayAPI(apiVersion, kind string) (Reading, bool) {
	group, _, _ := strings.Cut(apiVersion, "/")
	official := group == gatewayGroup || group == "gateway.networking.x-k8s.io"
	switch {
	case official && (kind == "Gateway" || strings.HasSuffix(kind, "ListenerSet")):
		return s.readGateway(), true
	case official && kind == "GatewayClass":
		return s.require("", s.conditions, "Accepted"), true
	case official && strings.HasSuffix(kind, "Route"), s.spec["parentRefs"] != nil && s.status["parents"] != nil:
		return s.readRoute(), true
	default:
		return Reading{}, false
	}
}

func (s *subject) readGateway() Reading {
	result := worst(
		s.require("", s.conditions, "Accepted", "Programmed"), s.forbid("", s.conditions, "ResolvedRefs", isFalse),
	)
	// A Gateway is Programmed as long as one listener works, so each is read too.
	wanted := map[string]bool{}
	for _, listener := range entries(s.spec["listeners"]) {
		wanted[text(listener, "name")] = true
	}
	for _, listener := range entries(s.status["listeners"]) {
		name, all := text(listener, "name"), parseConditions(listener["conditions"])
		if !wanted[name] {
			continue
		}
		where := "listener " + name + ": "
		result = worst(result, s.forbid(where, all, "Conflicted", isTrue), s.forbid(where, all, "Accepted", isFalse),
			s.forbid(where, all, "ResolvedRefs", isFalse), s.forbid(where, all, "Programmed", isFalse))
	}
	return result
}

func (s *subject) readRoute() Reading {
	parents := entries(s.spec["parentRefs"])
	if scope := text(s.spec, "useDefaultGateways"); len(parents) == 0 && scope != "" && scope != "None" {
		// Each default Gateway that takes the route adds itself to the status.
		isGateway := func(reported parent) bool { return reported.kind == "Gateway" }
		return s.readParent("a default Gateway: ", s.reportsFor(isGateway))
	}
	if len(parents) == 0 {
		return Reading{Ready, gatewayConvention, "it names no parent to attach to"}
	}
	var result Reading
	for _, reference := range parents {
		wanted := s.parent(reference)
		reports := s.reportsFor(func(reported parent) bool { return reported == wanted })
		if len(reports) == 0 {
			reports = s.reportsFor(wanted.isRestatedAs)
		}
		result = worst(result, s.readParent(wanted.String()+": ", reports))
	}
	return result
}

func (s *subject) reportsFor(matches func(parent) bool) []conditions {
	var reports []conditions
	for _, entry := range entries(s.status["parents"]) {
		if matches(s.parent(child(entry, "parentRef"))) {
			reports = append(reports, parseConditions(entry["conditions"]))
		}
	}
	return reports
}

// readParent reads the reports on one parent, of which each controller writes its own. A stale report beside a fresh
// one is left from a controller that no longer serves the parent.
func (s *subject) readParent(where string, reports []conditions) Reading {
	var fresh, stale Reading
	for _, all := range reports {
		accepted := s.require(where, all, "Accepted")
		if accepted.State == Stale {
			stale = accepted
			continue
		}
		fresh = worst(fresh, accepted, s.forbid(where, all, "ResolvedRefs", isFalse),
			s.forbid(where, all, "Programmed", isFalse), s.forbid(where, all, "PartiallyInvalid", isTrue))
	}
	const noReport = "has not accepted the route yet; check that it exists and has a controller"
	return cmp.Or(fresh, stale, Reading{Waiting, gatewayConvention, where + noReport})
}

// parent is a reference with its defaults filled in.
type parent struct {
	kind, namespace, name, section string
	port                           int64
}

func (s *subject) parent(reference map[string]any) parent {
	port, _ := number(reference["port"])
	return parent{
		kind:      cmp.Or(text(reference, "kind"), "Gateway"),
		namespace: cmp.Or(text(reference, "namespace"), s.namespace),
		name:      text(reference, "name"),
		section:   text(reference, "sectionName"),
		port:      port,
	}
}

// isRestatedAs tells whether reported is the same parent, allowing for controllers that leave the port out of the
// status, or add the listener that they chose.
func (p parent) isRestatedAs(reported parent) bool {
	if reported.port == 0 {
		reported.port = p.port
	}
	if p.section == "" {
		reported.section = ""
	}
	return reported == p
}

func (p parent) String() string {
	if p.section != "" {
		return fmt.Sprintf("%s/%s, section %s", strings.ToLower(p.kind), p.name, p.section)
	}
	return strings.ToLower(p.kind) + "/" + p.name
}

// require gives Ready only if each of the named conditions is fresh and True. where starts the message.
func (s *subject) require(where string, all conditions, kinds ...string) Reading {
	var result Reading
	for _, kind := range kinds {
		c, ok := all.find(kind)
		switch {
		case !ok:
			result = worst(result, Reading{Waiting, gatewayConvention, where + "no " + kind + " condition yet"})
		case s.isStale(c):
			return Reading{Stale, "generation", where + s.staleCondition(c).Message}
		case c.status != isTrue:
			result = worst(result, Reading{Waiting, gatewayConvention, where + c.String()})
		}
	}
	return worst(result, Reading{Ready, gatewayConvention, where + strings.Join(kinds, " and ")})
}

// forbid gives Waiting if the named condition has this status, or Stale if it is also out of date.
func (s *subject) forbid(where string, all conditions, kind, status string) Reading {
	c, ok := all.find(kind)
	switch {
	case !ok || c.status != status:
		return Reading{}
	case s.isStale(c):
		return Reading{Stale, "generation", where + s.staleCondition(c).Message}
	default:
		return Reading{Waiting, gatewayConvention, where + c.String()}
	}
}
