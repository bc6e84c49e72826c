package cluster

import (
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kwait/kwait/internal/diagnose"
	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/internal/text"
)

// topic is a kind of trouble. Each gets one notice, however often it recurs.
type topic int

const (
	aboutConnection topic = iota
	aboutPolling
	aboutDiagnosis
	topics
)

// notices adds the notices of one cluster to those of the wait.
type notices struct {
	// list is shared by all clusters, and has each notice once.
	list *[]string
	// prefix names the cluster, in a wait on several.
	prefix string
	given  [topics]bool
}

func (n *notices) add(notice string) {
	if notice = text.Brief(n.prefix + notice); !slices.Contains(*n.list, notice) {
		*n.list = append(*n.list, notice)
	}
}

func (n *notices) addOnce(about topic, notice string) {
	if !n.given[about] {
		n.given[about] = true
		n.add(notice)
	}
}

func (c *Cache) noticeTrouble(w *watch, err error) {
	c.notices.addOnce(aboutConnection, fmt.Sprintf("trouble reading %s; trying again: %v", w.Subject, err))
}

func (c *Cache) noticePolling(w *watch, err error) {
	about := aboutConnection
	if apierrors.IsForbidden(err) || apierrors.IsMethodNotSupported(err) {
		about = aboutPolling
	}
	c.notices.addOnce(about, fmt.Sprintf("cannot watch %s, so polling: %v", w.Subject, err))
}

func (c *Cache) noticeUnreadChildren(w *watch) {
	c.notices.addOnce(aboutDiagnosis, "not allowed to read "+w.Subject+
		", so a parent's own status decides; `kwait rbac` prints the rights needed")
}

func (c *Cache) noticeForbidden(resources string) {
	c.notices.addOnce(aboutDiagnosis, "not allowed to read "+resources+
		", so explanations are poorer; `kwait rbac` prints the rights needed")
}

func (c *Cache) noticeForbiddenRelated() {
	var resources []string
	for _, kind := range c.related.kinds {
		for _, w := range kind.watches {
			// A watch that keeps only links reads a custom kind in case it lies between a parent and its workloads. Most such
			// kinds belong to another operator, so their refusal deserves no notice.
			if w.State == evaluate.Forbidden && w.keep != evaluate.Links {
				resources = append(resources, kind.kind.Plural)
			}
		}
	}
	if len(resources) > 0 {
		slices.Sort(resources)
		c.noticeForbidden(strings.Join(slices.Compact(resources), ", "))
	}
}

// NoticeWhatIsMissing adds notices for the related objects and the logs that the diagnosis had to do without.
func (c *Cache) NoticeWhatIsMissing(problems []*diagnose.Problem) {
	c.noticeForbiddenRelated()
	for _, problem := range problems {
		c.noticeMissingLog(problem)
	}
}
