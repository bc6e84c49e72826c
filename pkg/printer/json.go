package printer

import (
	"bytes"
	"encoding/json"
	"io"
	"time"

	"github.com/kwait/kwait/internal/safetext"
	"github.com/kwait/kwait/pkg/aggregate"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

// NewJSON writes each event as one line of JSON. docs/json.md lists the fields; none is ever renamed or removed.
func NewJSON(w io.Writer, options Options) Printer {
	render := func(out *bytes.Buffer, event resolver.Event) error { return writeJSON(out, event, options) }
	return (&stream{w: w, done: options.Done, render: render}).printer()
}

// jsonTime has a fixed width, so that times sort as text.
const jsonTime = "2006-01-02T15:04:05.000Z"

type jsonLine struct {
	Type      resolver.EventType `json:"type"`
	Time      string             `json:"time"`
	Aggregate status.Status      `json:"aggregate"`
	Counts    aggregate.Counts   `json:"counts"`
	Resource  *jsonResource      `json:"resource,omitempty"`
	Notice    string             `json:"notice,omitempty"`
	Log       *jsonLog           `json:"log,omitempty"`
	*jsonSummary
}

type jsonLog struct {
	jsonID
	Pod       string `json:"pod"`
	Container string `json:"container"`
	Attempt   int    `json:"attempt"`
	Time      string `json:"time"`
	Text      string `json:"text"`
	Omitted   int    `json:"omitted,omitempty"`
}

type jsonTimeline struct {
	Pod    string      `json:"pod"`
	Phases []jsonPhase `json:"phases"`
}

type jsonPhase struct {
	Name    string   `json:"name"`
	Subject string   `json:"subject,omitempty"`
	Start   string   `json:"start"`
	End     string   `json:"end,omitempty"`
	Elapsed *float64 `json:"elapsed,omitempty"`
}

type jsonSummary struct {
	Outcome   resolver.Outcome `json:"outcome"`
	Elapsed   float64          `json:"elapsed"`
	Error     string           `json:"error,omitempty"`
	Context   string           `json:"context,omitempty"`
	Server    string           `json:"server,omitempty"`
	Resources []jsonResource   `json:"resources"`
	Skipped   []jsonSkipped    `json:"skipped"`
	Notices   []string         `json:"notices"`
}

type jsonID struct {
	Group     string `json:"group"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

type jsonResource struct {
	jsonID
	Status    string            `json:"status"`
	Reason    string            `json:"reason"`
	Message   string            `json:"message"`
	Basis     string            `json:"basis"`
	Source    string            `json:"source"`
	Elapsed   float64           `json:"elapsed"`
	Rule      string            `json:"rule,omitempty"`
	Warning   string            `json:"warning,omitempty"`
	Error     string            `json:"error,omitempty"`
	Zone      string            `json:"zone,omitempty"`
	Selector  string            `json:"selector,omitempty"`
	Removed   bool              `json:"removed,omitempty"`
	Diagnosis *status.Diagnosis `json:"diagnosis,omitempty"`
	Children  []jsonResource    `json:"children,omitempty"`
	Timeline  *jsonTimeline     `json:"timeline,omitempty"`
}

type jsonSkipped struct {
	jsonID
	Reason string `json:"reason"`
	Source string `json:"source"`
}

func writeJSON(out *bytes.Buffer, event resolver.Event, options Options) error {
	if event.Type == resolver.PhaseEvent {
		return nil // The resource's next line has the phases, with their times.
	}
	line := jsonLine{
		Type:      event.Type,
		Time:      toJSONTime(event.Time),
		Aggregate: event.AggregateStatus,
		Counts:    event.Counts,
		Notice:    safetext.Strip(event.Notice),
	}
	if event.EventResource != nil {
		line.Resource = new(toJSONResource(event.EventResource))
	}
	if event.Log != nil {
		line.Log = toJSONLog(event.Log)
	}
	if event.Summary != nil {
		line.jsonSummary = toJSONSummary(event.Summary, options)
	}
	start := out.Len()
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(&line); err != nil {
		return err
	}
	// A CI runner finds "##vso[" inside a JSON string too. A parser gets the same text back.
	if written := out.Bytes()[start:]; bytes.Contains(written, []byte("##")) {
		escaped := bytes.ReplaceAll(written, []byte("##"), []byte(`#\u0023`))
		out.Truncate(start)
		out.Write(escaped)
	}
	return nil
}

func toJSONSummary(s *resolver.Summary, options Options) *jsonSummary {
	summary := &jsonSummary{
		Outcome:   s.Outcome,
		Elapsed:   seconds(s.Elapsed),
		Error:     stripError(s.Error),
		Context:   safetext.Strip(options.ContextName),
		Server:    safetext.Strip(options.server()),
		Resources: toJSONResources(s.Resources),
		Skipped:   make([]jsonSkipped, len(s.Skipped)),
		Notices:   stripEach(s.Notices),
	}
	for i, skipped := range s.Skipped {
		summary.Skipped[i] = jsonSkipped{
			jsonID: toJSONID(skipped.ResourceIdentifier),
			Reason: safetext.Strip(skipped.Reason),
			Source: safetext.Strip(skipped.Source.String()),
		}
	}
	return summary
}

func toJSONID(id target.ID) jsonID {
	return jsonID{
		Group:     safetext.Strip(id.GroupKind.Group),
		Kind:      safetext.Strip(id.GroupKind.Kind),
		Namespace: safetext.Strip(id.Namespace),
		Name:      safetext.Strip(id.Name),
	}
}

func toJSONResources(results []resolver.ResourceResult) []jsonResource {
	resources := make([]jsonResource, len(results))
	for i := range results {
		resources[i] = toJSONResource(&results[i])
	}
	return resources
}

func toJSONResource(r *resolver.ResourceResult) jsonResource {
	return jsonResource{
		jsonID:    toJSONID(r.ResourceIdentifier),
		Status:    safetext.Strip(string(r.Status)),
		Reason:    safetext.Strip(r.Reason),
		Message:   safetext.Strip(r.Message),
		Basis:     safetext.Strip(string(r.Basis)),
		Source:    safetext.Strip(r.Source.String()),
		Elapsed:   seconds(r.Elapsed),
		Rule:      safetext.Strip(r.Rule),
		Warning:   safetext.Strip(r.Warning),
		Error:     stripError(r.Error),
		Zone:      safetext.Strip(r.Zone),
		Selector:  safetext.Strip(r.Selector),
		Removed:   r.Removed,
		Diagnosis: stripDiagnosis(r.Diagnosis),
		Children:  toJSONResources(r.Children.All()),
		Timeline:  toJSONTimeline(r.Timeline),
	}
}

func toJSONLog(line *resolver.LogLine) *jsonLog {
	return &jsonLog{
		jsonID:    toJSONID(line.Workload),
		Pod:       safetext.Strip(line.Pod),
		Container: safetext.Strip(line.Container),
		Attempt:   line.Attempt,
		Time:      toJSONTime(line.Time),
		Text:      safetext.Strip(line.Text),
		Omitted:   line.Omitted,
	}
}

func toJSONTimeline(t *resolver.Timeline) *jsonTimeline {
	if t == nil {
		return nil
	}
	timeline := &jsonTimeline{Pod: safetext.Strip(t.Pod), Phases: make([]jsonPhase, len(t.Phases))}
	for i, p := range t.Phases {
		phase := jsonPhase{Name: safetext.Strip(p.Name), Subject: safetext.Strip(p.Subject), Start: toJSONTime(p.Start)}
		if !p.End.IsZero() {
			phase.End, phase.Elapsed = toJSONTime(p.End), new(seconds(p.End.Sub(p.Start)))
		}
		timeline.Phases[i] = phase
	}
	return timeline
}

func toJSONTime(t time.Time) string { return t.UTC().Format(jsonTime) }

func stripDiagnosis(original *status.Diagnosis) *status.Diagnosis {
	if original == nil {
		return nil
	}
	d := *original
	d.Cause, d.Reason = safetext.Strip(d.Cause), safetext.Strip(d.Reason)
	d.Pod, d.Container = safetext.Strip(d.Pod), safetext.Strip(d.Container)
	d.Details, d.Logs = stripEach(d.Details), stripEach(d.Logs)
	d.Events = make([]status.ClusterEvent, len(original.Events))
	for i, e := range original.Events {
		e.Object, e.Reason, e.Message = safetext.Strip(e.Object), safetext.Strip(e.Reason), safetext.Strip(e.Message)
		d.Events[i] = e
	}
	return &d
}

// stripEach never returns nil, which would be written as null.
func stripEach(texts []string) []string {
	stripped := make([]string, len(texts))
	for i, text := range texts {
		stripped[i] = safetext.Strip(text)
	}
	return stripped
}

func stripError(err error) string {
	if err == nil {
		return ""
	}
	return safetext.Strip(err.Error())
}

func seconds(d time.Duration) float64 {
	return float64(d.Milliseconds()) / 1000
}
