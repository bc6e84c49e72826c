package diagnose

import "time"

// Timing holds the durations, other than the grace period, that can change an Assessment.
type Timing struct {
	// MinReady is how long a container with no readiness probe must stay up.
	MinReady time.Duration
	// After a crash, MinReady grows by the length of the run that crashed. LongestMinReady bounds the sum.
	LongestMinReady time.Duration
	// LongestLivenessWait bounds the wait for a failing liveness probe to kill its container.
	LongestLivenessWait time.Duration
	// RecentDeath is how long a dead pod can explain a rollout. Evicted pods stay for days.
	RecentDeath time.Duration
	// SchedulerSilence is how long a pod may go without an answer from its scheduler before that is reported.
	SchedulerSilence time.Duration
}

// DefaultTiming gives the durations that a wait uses.
func DefaultTiming() Timing {
	return Timing{
		MinReady:        5 * time.Second,
		LongestMinReady: 30 * time.Second,
		// A default liveness probe takes 30 s to fail three times, and the container may take 30 s to stop.
		LongestLivenessWait: 90 * time.Second,
		RecentDeath:         10 * time.Minute,
		SchedulerSilence:    5 * time.Second,
	}
}

// timer holds the present, and the earliest later time that a result depends on.
type timer struct {
	now, requeueAt time.Time
}

// await reports true if the moment has come. If not, it asks for another assessment then.
func (t *timer) await(moment time.Time) (reached bool) {
	if !t.now.Before(moment) {
		return true
	}
	if t.requeueAt.IsZero() || moment.Before(t.requeueAt) {
		t.requeueAt = moment
	}
	return false
}
