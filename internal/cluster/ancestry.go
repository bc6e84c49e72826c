package cluster

import (
	"fmt"
	"time"

	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/internal/parent"
	"github.com/kwait/kwait/internal/targetset"
)

const askAncestryAgainAfter = 5 * time.Second

// ancestryRead is one call of Config.IsAncestor, which tells whether one commit descends from another.
type ancestryRead struct {
	known, descends bool
	// failedAt is zero unless the call has failed.
	failedAt time.Time
	waiters  resourceSet
}

// Descends tells whether a commit descends from another, once that has been answered.
func (c *Cache) Descends(question evaluate.Ancestry) (descends, known bool) {
	read := c.requests.ancestry[question]
	return read != nil && read.descends, read != nil && read.known
}

func (c *Cache) askAncestry(r *targetset.Resource, question evaluate.Ancestry) {
	if c.requests.ancestry[question] == nil {
		c.requests.ancestry[question] = &ancestryRead{}
		c.requests.running++
		go func() {
			descends, err := c.IsAncestor(c.ctx, question.Ancestor, question.Descendant)
			c.send(func() { c.applyAncestry(question, descends, err) })
		}()
	}
	c.requests.ancestry[question].waiters.add(r)
}

func (c *Cache) applyAncestry(question evaluate.Ancestry, descends bool, err error) {
	c.requests.running--
	read := c.requests.ancestry[question]
	if err != nil {
		read.failedAt = c.now
		c.notices.add(parent.Short(fmt.Sprintf("cannot tell whether commit %s descends from %s; trying again: %v",
			question.Descendant, question.Ancestor, err)))
		return
	}
	read.known, read.descends = true, descends
	c.wake(&read.waiters)
}

// retryAncestry forgets the calls that have failed, so that the resources that still need the answer ask again.
func (c *Cache) retryAncestry() {
	for question, read := range c.requests.ancestry {
		if !read.failedAt.IsZero() && c.now.Sub(read.failedAt) >= askAncestryAgainAfter {
			delete(c.requests.ancestry, question)
			c.wake(&read.waiters)
		}
	}
}
