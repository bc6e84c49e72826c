// Package printer shows the events of a wait to people and to programs.
//
// [NewTable], [NewEvents] and [NewJSON] report progress as it happens.
// [NewQuiet], [NewJUnit], [NewMarkdown] and [NewGitHub] write once, at the
// summary. [Func] makes a printer of a function.
//
// A printer serves one wait, and Print is called from one goroutine at a time.
// There is nothing to close: the summary event, which ends every wait, flushes
// the output and stops the timers. To stop them sooner, close [Options.Done];
// a printer that is only dropped stops once it is garbage collected. A printer
// may keep an event's resource, so do not change one after printing it.
//
// Names, paths, messages and log lines are not trusted. Every printer writes
// them so that they cannot move a cursor, end an element or give a command to a
// CI runner.
package printer
