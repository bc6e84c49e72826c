// Package aggregate sums up the statuses of many resources, in constant time
// for each change.
package aggregate

import "github.com/kwait/kwait/pkg/status"

// Counts holds how many resources have each status. The zero value is empty.
type Counts struct {
	Total       int `json:"total"`
	Current     int `json:"current"`
	InProgress  int `json:"inProgress"`
	Failed      int `json:"failed"`
	Terminating int `json:"terminating"`
	NotFound    int `json:"notFound"`
	Unknown     int `json:"unknown"`
}

// Add counts one more resource.
func (c *Counts) Add(s status.Status) {
	c.Total++
	*c.of(s)++
}

// Remove takes away a resource that was counted with this status.
func (c *Counts) Remove(s status.Status) {
	c.Total--
	*c.of(s)--
}

// Status is Failed if any resource is, else Unknown if any is, else Current if
// all are, else InProgress.
func (c Counts) Status() status.Status {
	switch {
	case c.Failed > 0:
		return status.Failed
	case c.Unknown > 0:
		return status.Unknown
	case c.Current == c.Total:
		return status.Current
	default:
		return status.InProgress
	}
}

func (c *Counts) of(s status.Status) *int {
	switch s {
	case status.Current:
		return &c.Current
	case status.InProgress:
		return &c.InProgress
	case status.Failed:
		return &c.Failed
	case status.Terminating:
		return &c.Terminating
	case status.NotFound:
		return &c.NotFound
	default:
		// An unrecognised status from a user's status function must never count as a pass.
		return &c.Unknown
	}
}
