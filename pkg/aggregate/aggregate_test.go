package aggregate_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/kwait/kwait/pkg/aggregate"
	"github.com/kwait/kwait/pkg/status"
)

func TestCountsEqualARecountAfterAnyChanges(t *testing.T) {
	words := []status.Status{status.Current, status.InProgress, status.Failed, status.Terminating, status.NotFound, status.Unknown}
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		var counts aggregate.Counts
		var held []status.Status
		for range 200 {
			if len(held) > 0 && random.IntN(5) < 3 {
				i := random.IntN(len(held))
				counts.Remove(held[i])
				held = slices.Delete(held, i, i+1)
			} else {
				held = append(held, words[random.IntN(len(words))])
				counts.Add(held[len(held)-1])
			}
			wantCounts, wantStatus := recount(held)
			if counts != wantCounts || counts.Status() != wantStatus {
				t.Fatalf("seed %d, %v: got %+v %s, want %+v %s", seed, held, counts, counts.Status(), wantCounts, wantStatus)
			}
		}
	}
}

func recount(held []status.Status) (aggregate.Counts, status.Status) {
	n := map[status.Status]int{}
	for _, s := range held {
		n[s]++
	}
	counts := aggregate.Counts{
		Total: len(held), Current: n[status.Current], InProgress: n[status.InProgress], Failed: n[status.Failed],
		Terminating: n[status.Terminating], NotFound: n[status.NotFound], Unknown: n[status.Unknown],
	}
	for _, s := range []status.Status{status.Failed, status.Unknown} {
		if n[s] > 0 {
			return counts, s
		}
	}
	if n[status.InProgress]+n[status.Terminating]+n[status.NotFound] > 0 {
		return counts, status.InProgress
	}
	return counts, status.Current
}

func TestAStrangeStatusIsUnknown(t *testing.T) {
	var counts aggregate.Counts
	counts.Add("Healthy")
	if got := counts.Status(); got != status.Unknown {
		t.Fatalf("got %s, want Unknown", got)
	}
}
