package printer

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/kwait/kwait/internal/safetext"
	"github.com/kwait/kwait/pkg/aggregate"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/target"
)

// maxLine bounds, in bytes, a line of text for people. JSON has the whole.
const maxLine = 2000

// safe gives untrusted text as one line of bounded length.
func safe(text string) string {
	return clip(safetext.Line(text), maxLine)
}

func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit] + "…"
}

// label gives "deployment/web in shop", or "pod (app=web) in shop" for a selector.
func label(r *resolver.ResourceResult) string {
	if r.ResourceIdentifier.Namespace == "" {
		return shortLabel(r)
	}
	return shortLabel(r) + " in " + r.ResourceIdentifier.Namespace
}

func shortLabel(r *resolver.ResourceResult) string {
	id := r.ResourceIdentifier
	id.Namespace = ""
	if isSelector(r) {
		return id.String() + " (" + r.Selector + ")"
	}
	return id.String()
}

// message is the most that a result says of itself, without its diagnosis.
func message(r *resolver.ResourceResult) string {
	if r.Error == nil || strings.Contains(r.Message, r.Error.Error()) {
		return cmp.Or(r.Message, r.Reason)
	}
	return join(": ", r.Message, r.Error.Error())
}

// join leaves out the separator when either part is empty.
func join(separator, first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + separator + second
}

func withSource(text string, source target.Source) string {
	if source.File == "" {
		return text
	}
	return text + " (" + source.String() + ")"
}

// goalWord is what a target is once it has met the goal.
func (o Options) goalWord() string {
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

// progress gives "4 of 5 ready, 1 failed". The short selectors among the counts
// are left out of the total, since each stands for any number of missing objects.
func progress(counts aggregate.Counts, short int, goalWord string) string {
	text := fmt.Sprintf("%d of %d %s", counts.Current, counts.Total-short, goalWord)
	if short > 0 {
		text += " but too few match"
	}
	return text + andCount(counts.Failed, "failed")
}

func andCount(count int, what string) string {
	if count <= 0 {
		return ""
	}
	return ", " + strconv.Itoa(count) + " " + what
}

// duration gives "0.4s", "38s" or "5m".
func duration(d time.Duration) string {
	if tenths := d.Round(100 * time.Millisecond); tenths > 0 && tenths < 10*time.Second {
		return strconv.FormatFloat(tenths.Seconds(), 'f', -1, 64) + "s"
	}
	return wholeSeconds(d)
}

func wholeSeconds(d time.Duration) string {
	text := max(d, 0).Round(time.Second).String()
	for _, unit := range [...]string{"m0s", "h0m"} {
		if strings.HasSuffix(text, unit) {
			text = text[:len(text)-2]
		}
	}
	return text
}

// first splits a list into those to show and the number of the others.
func first[T any](list []T, limit int) (shown []T, more int) {
	limit = min(limit, len(list))
	return list[:limit], len(list) - limit
}
