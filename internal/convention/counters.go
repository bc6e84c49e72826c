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
	result := s.readFraction()
	for _, unit := range units {
		result = worst(result, s.readUnit(unit))
	}
	if want, ok := number(s.status["desiredNumberScheduled"]); ok {
		result = worst(result, s.compare(want, "pods", []string{"numberReady", "numberAvailable"}, []string{"updatedNumberScheduled"}))
	}
	return result
}

func (s *subject) readUnit(unit string) Reading {
	plain := strings.ToLower(unit)
	ready := []string{"ready" + unit, "available" + unit, plain + "Ready", plain + "Available", "healthy" + unit}
	updated := []string{"updated" + unit, "upToDate" + unit}
	if missing, _ := number(s.status["unavailable"+unit]); missing > 0 {
		return Reading{Waiting, "counters", fmt.Sprintf("%s unavailable: %d", plain, missing)}
	}
	total, hasTotal := firstNumber(s.status, plain, "total"+unit)
	want, hasWant := firstNumber(s.spec, plain)
	if !hasWant {
		want, hasWant = firstNumber(s.status, "desired"+unit, "expected"+unit)
	}
	_, counted := firstNumber(s.status, slices.Concat(ready, updated)...)
	switch {
	case !hasWant && total == 0:
		// With no aim stated, zeros are as likely a status that was just begun.
		if have, ok := firstNumber(s.status, ready...); ok && have == 0 {
			return Reading{Waiting, "counters", "no " + plain + " are ready"}
		}
		return Reading{}
	case !hasWant:
		want = total
	case hasTotal && total != want:
		return Reading{Waiting, "counters", fmt.Sprintf("%d %s, %d wanted", total, plain, want)}
	}
	if !counted {
		// A total alone says nothing of readiness, and may be there only for /scale.
		return Reading{}
	}
	return s.compare(want, plain, ready, updated)
}

// compare takes absent counters of readiness for 0, as omitempty leaves them out.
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
