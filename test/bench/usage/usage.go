// Package usage holds what the meter reports to the benchmark.
package usage

import "time"

// Usage is the cost of one run of a program.
type Usage struct {
	Start, End time.Time
	CPU        time.Duration
	PeakBytes  int64
	// Cut tells that the program was killed at the time limit.
	Cut bool
}
