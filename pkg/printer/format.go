package printer

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/kwait/kwait/internal/safetext"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/aggregate"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/target"
)

// maxLine bounds, in bytes, a line of text for people. JSON has the whole.
const maxLine = 2000

// safe returns untrusted text as one line of bounded length.
func safe(untrusted string) string {
	return text.ClipTo(safetext.Line(untrusted), maxLine)
}

// label returns "deployment/web in shop", or "pod (app=web) in shop" for a selector, and then any context.
func label(r *resolver.ResourceResult) string {
	return bareLabel(r) + placeBeneath(target.ID{}, r.ResourceIdentifier)
}

// shortLabel leaves out the namespace.
func shortLabel(r *resolver.ResourceResult) string {
	return bareLabel(r) + target.ID{Context: r.ResourceIdentifier.Context}.String()
}

// labelBeneath leaves out the namespace and the context that a descendant shares with its parent.
func labelBeneath(parent, child *resolver.ResourceResult) string {
	return bareLabel(child) + placeBeneath(parent.ResourceIdentifier, child.ResourceIdentifier)
}

// bareLabel has neither a namespace nor a context.
func bareLabel(r *resolver.ResourceResult) string {
	if isSelector(r) {
		return bareName(r.ResourceIdentifier) + " (" + r.Selector + ")"
	}
	return bareName(r.ResourceIdentifier)
}

func bareName(id target.ID) string { return target.ID{GroupKind: id.GroupKind, Name: id.Name}.String() }

// placeBeneath returns ` in shop (context "east")`, but for what a child shares with its parent.
func placeBeneath(parent, child target.ID) string {
	var place target.ID
	if child.Context != parent.Context {
		place.Context = child.Context
	}
	if child.Namespace != parent.Namespace || child.Context != parent.Context {
		place.Namespace = child.Namespace
	}
	return place.String()
}

// message returns a result's message and its error, or its reason if it has neither. It leaves out the diagnosis.
func message(r *resolver.ResourceResult) string {
	if r.Error == nil || strings.Contains(r.Message, r.Error.Error()) {
		return cmp.Or(r.Message, r.Reason)
	}
	return text.Join(r.Message, r.Error.Error())
}

func withSource(name string, source target.Source) string {
	if source.File == "" {
		return name
	}
	return name + " (" + source.String() + ")"
}

var userInfo = regexp.MustCompile(`^(\w+://)?[^/]*@`)

// server returns the cluster's URL without a user or a password.
func (o Options) server() string { return userInfo.ReplaceAllString(o.Server, "$1") }

// goalAdjective describes a target that has met the goal, as in "3 of 5 ready".
func (o Options) goalAdjective() string {
	switch strings.ToLower(strings.Join(o.Goal.For, ",")) {
	case "", "ready":
		return "ready"
	case "delete":
		return "deleted"
	case "create":
		return "created"
	default:
		return "done"
	}
}

// timeLeft is empty when there is no deadline.
func (o Options) timeLeft() string {
	if o.Deadline.IsZero() || o.Once {
		return ""
	}
	return wholeSeconds(time.Until(o.Deadline)) + " left"
}

// progress returns "4 of 5 ready, 1 failed". The short selectors among the counts
// are left out of the total, since each stands for any number of missing objects.
func progress(counts aggregate.Counts, shortSelectors int, goalAdjective string) string {
	line := fmt.Sprintf("%d of %d %s", counts.Current, counts.Total-shortSelectors, goalAdjective)
	if shortSelectors > 0 {
		line += " but too few match"
	}
	return line + andCount(counts.Failed, "failed")
}

func andCount(count int, what string) string {
	if count <= 0 {
		return ""
	}
	return ", " + strconv.Itoa(count) + " " + what
}

// duration returns "0.4s", "38s" or "5m".
func duration(d time.Duration) string {
	if tenths := d.Round(100 * time.Millisecond); tenths > 0 && tenths < 10*time.Second {
		return strconv.FormatFloat(tenths.Seconds(), 'f', -1, 64) + "s"
	}
	return wholeSeconds(d)
}

func wholeSeconds(d time.Duration) string { return text.Duration(max(d, 0).Round(time.Second)) }
