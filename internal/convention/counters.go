package convention

import (
	"fmt"
	"slices"
	"strings"
)

// units are the things that operators count.
var units = []string{"Replicas", "Instances", "Nodes", "Members", "Pods"}

// readCounters compares how many are ready and updated with how many are wanted.
func (s *subject) readCounters() Reading {
	result := worst(s.readFraction(), s.readRoles())
	for _, unit := range units {
		result = worst(result, s.readUnit(unit))
	}
	if want, ok := firstNumber(s.status, "desired", "size", "total"); ok && want > 0 {
		if _, counted := firstNumber(s.status, "ready", "available"); counted {
			ready, updated := []string{"ready", "available"}, []string{"updated", "upToDate"}
			result = worst(result, s.compare(want, "members", ready, updated))
		}
	}
	if want, ok := number(s.status["desiredNumberScheduled"]); ok {
		ready, updated := []string{"numberReady", "numberAvailable"}, []string{"updatedNumberScheduled"}
		result = worst(result, s.compare(want, "pods", ready, updated))
	}
	return result
}

// readRoles gives Waiting if one role has fewer ready members than desired, as in readyWorkerReplicas. It never gives
// Ready.
func (s *subject) readRoles() Reading {
	var result Reading
	for _, key := range keys(s.status) {
		role, isDesired := strings.CutPrefix(key, "desired")
		if !isDesired || role == "" || slices.Contains(units, role) {
			continue
		}
		want, isCount := number(s.status[key])
		if _, counted := firstNumber(s.status, readyKeys(role)...); isCount && counted {
			result = worst(result, objection(s.compare(want, strings.Join(split(role), " "), readyKeys(role), nil)))
		}
	}
	return result
}

// readShortfall gives Waiting if fewer replicas are ready or updated than the spec asks for. It overrules a Ready
// condition, which many operators set once one replica of any revision is ready.
func (s *subject) readShortfall() Reading {
	for _, unit := range units {
		want, hasWant := s.wanted(unit)
		_, counted := firstNumber(s.status, readyKeys(unit)...)
		if !hasWant || !counted {
			continue
		}
		updated := updatedKeys(unit)
		if s.keepsOldReplicas() {
			updated = nil
		}
		return objection(s.compare(want, strings.ToLower(unit), readyKeys(unit), updated))
	}
	return Reading{}
}

// keepsOldReplicas tells whether the update strategy leaves some replicas as they are.
func (s *subject) keepsOldReplicas() bool {
	strategies := []map[string]any{
		child(s.spec, "updateStrategy"), child(s.spec, "strategy"), child(child(s.spec, "rollout"), "strategy"),
	}
	return slices.ContainsFunc(strategies, func(strategy map[string]any) bool {
		isPartitioned := hasPartition(strategy) || hasPartition(child(strategy, "rollingUpdate"))
		return isPartitioned || text(strategy, "type") == "OnDelete"
	})
}

func hasPartition(strategy map[string]any) bool {
	count, _ := number(strategy["partition"])
	percentage := text(strategy, "partition")
	return count > 0 || (percentage != "" && percentage != "0%")
}

func updatedKeys(unit string) []string {
	return []string{"updated" + unit, "upToDate" + unit}
}

func readyKeys(unit string) []string {
	plain := strings.ToLower(unit)
	return []string{"ready" + unit, "available" + unit, plain + "Ready", plain + "Available", "healthy" + unit}
}

// wanted gives the desired count of a unit. It prefers the spec, as the count in the status may be from before a
// change.
func (s *subject) wanted(unit string) (int64, bool) {
	plain := strings.ToLower(unit)
	if want, ok := number(s.spec[plain]); ok {
		return want * s.shardsCounted(), true
	}
	if want, ok := firstNumber(s.status, "desired"+unit, "expected"+unit); ok {
		return want, true
	}
	// The spec may split the count over a list, as in spec.nodeSets[].count.
	var sum int64
	for _, suffix := range []string{"Sets", "Pools", "Groups"} {
		for _, set := range entries(s.spec[strings.TrimSuffix(plain, "s")+suffix]) {
			count, _ := firstNumber(set, "count", "replicas")
			sum += count
		}
	}
	return sum, sum > 0
}

// shardsCounted is the number of shards if the status adds their replicas up, and otherwise 1.
func (s *subject) shardsCounted() int64 {
	if s.status["shards"] == nil && s.status["shardStatuses"] == nil {
		return 1
	}
	shards, _ := number(s.spec["shards"])
	return max(shards, 1)
}

func (s *subject) readUnit(unit string) Reading {
	plain, ready := strings.ToLower(unit), readyKeys(unit)
	updated := updatedKeys(unit)
	if missing, _ := number(s.status["unavailable"+unit]); missing > 0 {
		return Reading{Waiting, "counters", fmt.Sprintf("%s unavailable: %d", plain, missing)}
	}
	total, hasTotal := firstNumber(s.status, plain, "total"+unit)
	want, hasWant := s.wanted(unit)
	_, counted := firstNumber(s.status, slices.Concat(ready, updated)...)
	switch {
	case !hasWant && total == 0:
		// With no desired count, zeros may only mean that the status is new.
		if have, ok := firstNumber(s.status, ready...); ok && have == 0 {
			return Reading{Waiting, "counters", "no " + plain + " are ready"}
		}
		return Reading{}
	case !hasWant:
		want = total
	case hasTotal && total != want:
		return Reading{Waiting, "counters", fmt.Sprintf("%d %s, %d wanted", total, plain, want)}
	}
	if scaledToZero := hasTotal && want == 0; !counted && !scaledToZero {
		// A total alone says nothing of readiness, and may be there only for /scale.
		return Reading{}
	}
	return s.compare(want, plain, ready, updated)
}

// compare checks the counters named in ready and updated against want. If no ready counter is present it counts as 0,
// since omitempty leaves a zero out.
func (s *subject) compare(want int64, unit string, ready, updated []string) Reading {
	have, _ := firstNumber(s.status, ready...)
	for _, key := range ready {
		if count, ok := number(s.status[key]); ok {
			have = min(have, count)
		}
	}
	reading := Reading{Ready, "counters", fmt.Sprintf("%d of %d %s ready", have, want, unit)}
	if have < want {
		reading.State = Waiting
	} else if count, ok := firstNumber(s.status, updated...); ok && count < want {
		return Reading{Waiting, "counters", fmt.Sprintf("%d of %d %s updated", count, want, unit)}
	}
	return reading
}

// readFraction reads the "2/3" that is written for kubectl's columns.
func (s *subject) readFraction() Reading {
	var result Reading
	for _, key := range keys(s.status) {
		left, right, _ := strings.Cut(text(s.status, key), "/")
		have, isCount := number(left)
		want, isTotal := number(right)
		if !isCount || !isTotal || !hasWord(key, "ready", "replicas") {
			continue
		}
		reading := Reading{Ready, "counters", fmt.Sprintf("%s is %d/%d", key, have, want)}
		if have < want {
			reading.State = Waiting
		}
		if want > 0 {
			result = worst(result, reading)
		}
	}
	return result
}

func firstNumber(parent map[string]any, keys ...string) (int64, bool) {
	for _, key := range keys {
		if value, ok := number(parent[key]); ok {
			return value, true
		}
	}
	return 0, false
}
