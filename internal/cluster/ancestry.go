package cluster

import (
	"fmt"
	"time"

	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/internal/parent"
	"github.com/kwait/kwait/internal/targetset"
)

const askAncestryAgainAfter = 5 * time.Second

// ancestryRead is the asking whether one commit descends from another.
type ancestryRead struct {
	known, descends bool
	// failedAt is zero unless the last try has failed.
	failedAt time.Time
	askers   map[*targetset.Resource]struct{}
}

// Descends tells whether a commit descends from another, once that has been answered.
func (c *Cache) Descends(question evaluate.Ancestry) (descends, known bool) {
	read := c.requests.ancestry[question]
	return read != nil && read.descends, read != nil && read.known
}

func (c *Cache) askAncestry(r *targetset.Resource, question evaluate.Ancestry) {
	if c.requests.ancestry[question] == nil {
		c.requests.ancestry[question] = &ancestryRead{askers: map[*targetset.Resource]struct{}{}}
		c.requests.running++
		go func() {
			descends, err := c.IsAncestor(c.ctx, question.Ancestor, question.Descendant)
			c.send(ancestryUpdate{question, descends, err})
		}()
	}
	c.requests.ancestry[question].askers[r] = struct{}{}
}

type ancestryUpdate struct {
	question evaluate.Ancestry
	descends bool
	err      error
}

func (u ancestryUpdate) applyTo(c *Cache) {
	c.requests.running--
	read := c.requests.ancestry[u.question]
	if u.err != nil {
		read.failedAt = c.now
		c.notices.add(parent.Short(fmt.Sprintf("cannot tell whether commit %s descends from %s; trying again: %v",
			u.question.Descendant, u.question.Ancestor, u.err)))
		return
	}
	read.known, read.descends = true, u.descends
	read.wake(c)
}

func (a *ancestryRead) wake(c *Cache) {
	for r := range a.askers {
		c.Set.Enqueue(r)
	}
	a.askers = nil
}

// retryAncestry forgets the questions that have failed, so that those who still care ask them again.
func (c *Cache) retryAncestry() {
	for question, read := range c.requests.ancestry {
		if !read.failedAt.IsZero() && c.now.Sub(read.failedAt) >= askAncestryAgainAfter {
			delete(c.requests.ancestry, question)
			read.wake(c)
		}
	}
}
