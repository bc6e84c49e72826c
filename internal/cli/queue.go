package cli

// queue runs functions in the background, one after another. Only one goroutine at a time may add to it. The zero value
// is empty.
type queue struct {
	// idle is closed when the last function that was added has returned.
	idle chan struct{}
}

func (q *queue) add(work func()) {
	earlier, idle := q.idle, make(chan struct{})
	q.idle = idle
	go func() {
		defer close(idle)
		if earlier != nil {
			<-earlier
		}
		work()
	}()
}
