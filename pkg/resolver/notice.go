package resolver

import (
	"fmt"
	"slices"
	"strings"

	itext "github.com/kwait/kwait/internal/text"
)

// topic is a kind of trouble. Each gets one notice, however often it recurs.
type topic int

const (
	aboutConnection topic = iota
	aboutPolling
	aboutDiagnosis
	topics
)

func (l *loop) notice(about topic, text string) {
	if !l.noticed[about] {
		l.noticed[about] = true
		l.say(itext.Brief(text))
	}
}

func (l *loop) say(text string) {
	l.notices = append(l.notices, text)
	if l.options.NoticeEvents {
		l.queue.notify(text)
	}
}

func (l *loop) noticeTrouble(s *stream, err error) {
	what := s.query.String()
	if s.reread == nil {
		what = "the cluster's list of kinds"
	}
	l.notice(aboutConnection, fmt.Sprintf("trouble reading %s; trying again: %v", what, err))
}

func (l *loop) noticeRefusedSides() {
	var resources []string
	for _, side := range l.sides.kinds {
		for _, s := range side.streams {
			if s.state == refused && !slices.Contains(resources, side.query.Resource) {
				resources = append(resources, side.query.Resource)
			}
		}
	}
	if len(resources) > 0 {
		l.noticeRefusal(strings.Join(resources, ", "))
	}
}

func (l *loop) noticeRefusal(resources string) {
	l.notice(aboutDiagnosis, "not allowed to read "+resources+", so explanations are poorer; `kwait rbac` prints the rights needed")
}

// noticeWhatIsMissing tells, at the end, why the diagnosis may lack something.
func (l *loop) noticeWhatIsMissing() {
	l.noticeRefusedSides()
	l.noticeMissingLogs()
}
