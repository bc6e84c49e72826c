package workload

import "slices"

// minChanges is how many changes a changeLog keeps however few pods there are.
const minChanges = 32

// changeLog lists the names of the pods that have changed, oldest first. Its readers keep their own position, so the
// store need not know of them.
type changeLog struct {
	names []string
	// dropped counts the entries that came before names.
	dropped int
}

// add keeps at least as many entries as there are pods. A reader that is further behind has to check every pod, which
// costs it no more than reading the entries would.
func (l *changeLog) add(name string, pods int) {
	l.names = append(l.names, name)
	if keep := pods + minChanges; len(l.names) > 2*keep {
		drop := len(l.names) - keep
		l.names = slices.Delete(l.names, 0, drop)
		l.dropped += drop
	}
}

// cursor is a reader's position in a changeLog. The log is nil while there are no pods.
type cursor struct {
	log      *changeLog
	position int
}

func endOf(log *changeLog) cursor {
	if log == nil {
		return cursor{}
	}
	return cursor{log, log.dropped + len(log.names)}
}

// unread gives the entries of the log after the cursor. It reports false if some are lost.
func (c cursor) unread(log *changeLog) (names []string, complete bool) {
	switch {
	case c.log != log:
		return nil, false
	case log == nil:
		return nil, true
	case c.position < log.dropped:
		return nil, false
	default:
		return log.names[c.position-log.dropped:], true
	}
}
