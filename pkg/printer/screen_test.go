package printer

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/mattn/go-runewidth"
)

// screen is as much of a terminal as the table uses. It fails the test on
// anything else, on a frame too wide for it, and on a mode that is left set.
type screen struct {
	t *testing.T

	mu     sync.Mutex
	size   window
	lines  []string
	row    int
	top    int // lines before it have scrolled out of reach
	writes int
}

var screenToken = regexp.MustCompile(`\x1b\[[?\d;]*[A-Za-z]|[\x00-\x1f]|[^\x00-\x1f]+`)

func newScreen(t *testing.T, width, height int) *screen {
	return &screen{t: t, size: window{width: width, height: height}, lines: []string{""}}
}

func (s *screen) measure() window {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.size
}

// resize reflows long lines, as most terminals do.
func (s *screen) resize(width, height int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.size = window{width: width, height: height}
	below := strings.Join(s.lines[s.row:], "\n")
	s.lines = append(s.lines[:s.row], strings.Split(runewidth.Wrap(below, width), "\n")...)
}

func (s *screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.writes++
	modes, atStart := 0, false
	for _, token := range screenToken.FindAllString(string(p), -1) {
		switch {
		case token == "\r":
			atStart = true
		case token == "\n":
			if s.row++; s.row == len(s.lines) {
				s.lines = append(s.lines, "")
			}
			s.top = max(s.top, s.row-s.size.height+1)
		case token == eraseLine:
			s.lines[s.row] = ""
		case token == eraseBelow:
			s.lines = s.lines[:s.row+1]
		case token == "\x1b[?25l" || token == "\x1b[?7l":
			modes++
		case token == "\x1b[?25h" || token == "\x1b[?7h":
			modes--
		case token[0] >= ' ':
			if atStart {
				s.lines[s.row], atStart = "", false
			}
			if s.lines[s.row] += token; modes > 0 && runewidth.StringWidth(s.lines[s.row]) >= s.size.width {
				s.t.Errorf("too wide for %v: %q", s.size, s.lines[s.row])
			}
		case strings.HasSuffix(token, "m"):
		default:
			up, err := strconv.Atoi(strings.Trim(token, "\x1b[A"))
			if s.row -= up; err != nil || s.row < s.top {
				s.t.Errorf("%q is unknown, or leaves a screen of %v", token, s.size)
			}
		}
	}
	if modes != 0 {
		s.t.Errorf("a mode is left set by %q", p)
	}
	return len(p), nil
}

func (s *screen) text() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.TrimRight(strings.Join(s.lines, "\n"), " \n") + "\n"
}
