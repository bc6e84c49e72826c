package printer

import (
	"bytes"
	"cmp"
	"io"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/kwait/kwait/internal/safetext"
	"github.com/kwait/kwait/pkg/aggregate"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

// NewJSON writes each event as one line of JSON. docs/json.md lists the fields; none is ever renamed or removed.
//
// A parent with N children, where N is above 50, gets only one line for every N/10 of its events, or one every 10
// seconds. A change of its own status is written at once.
func NewJSON(w io.Writer, options Options) Printer {
	l := &jsonLines{options: options}
	return (&stream{w: w, done: options.Done, render: l.render, tick: l.tick, period: releasePeriod}).printer()
}

type jsonLines struct {
	options Options
	pacer   pacer
	// err is the first error. A tick cannot return one, so the next event does.
	err error
}

func (l *jsonLines) render(out *bytes.Buffer, event resolver.Event) error {
	if event.Type == resolver.SummaryEvent {
		l.write(out, l.pacer.release(event.Time, true)...)
	}
	// A PhaseEvent gets no line, since the resource's next line has all its phases with their times.
	if event.Type != resolver.PhaseEvent && l.pacer.admits(event) {
		l.write(out, event)
	}
	return l.err
}

func (l *jsonLines) tick(out *bytes.Buffer) { l.write(out, l.pacer.release(time.Now(), false)...) }

func (l *jsonLines) write(out *bytes.Buffer, events ...resolver.Event) {
	for _, event := range events {
		l.err = cmp.Or(l.err, writeJSON(out, event, l.options))
	}
}

// jsonTime has a fixed width, so that times sort as text.
const jsonTime = "2006-01-02T15:04:05.000Z"

// jsonOptions removes control characters from every string, whichever field it is in.
var jsonOptions = json.JoinOptions(
	jsonv1.OmitEmptyWithLegacySemantics(true),
	json.WithMarshalers(json.MarshalToFunc(func(to *jsontext.Encoder, text string) error {
		return to.WriteToken(jsontext.String(safetext.Strip(text)))
	})),
)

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
	Context   string `json:"context,omitempty"`
}

type jsonWarning struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	About   jsonID `json:"about"`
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
	Warnings  []jsonWarning     `json:"warnings,omitempty"`
	CausePath []jsonID          `json:"causePath,omitempty"`
}

type jsonSkipped struct {
	jsonID
	Reason string `json:"reason"`
	Source string `json:"source"`
}

func writeJSON(out *bytes.Buffer, event resolver.Event, options Options) error {
	line := jsonLine{
		Type:      event.Type,
		Time:      toJSONTime(event.Time),
		Aggregate: event.AggregateStatus,
		Counts:    event.Counts,
		Notice:    event.Notice,
	}
	if event.EventResource != nil {
		line.Resource = new(toJSONResource(*event.EventResource))
	}
	if event.Log != nil {
		line.Log = toJSONLog(event.Log)
	}
	if event.Summary != nil {
		line.jsonSummary = toJSONSummary(event.Summary, options)
	}
	start := out.Len()
	if err := json.MarshalWrite(out, &line, jsonOptions); err != nil {
		return err
	}
	out.WriteByte('\n')
	// A CI runner obeys "##vso[" inside a JSON string too. The escape hides it, and a parser gets the same text back.
	if written := out.Bytes()[start:]; bytes.Contains(written, []byte("##")) {
		escaped := bytes.ReplaceAll(written, []byte("##"), []byte(`#\u0023`))
		out.Truncate(start)
		out.Write(escaped)
	}
	return nil
}

func toJSONSummary(s *resolver.Summary, options Options) *jsonSummary {
	return &jsonSummary{
		Outcome: s.Outcome, Elapsed: seconds(s.Elapsed), Error: errorText(s.Error),
		Context: options.ContextName, Server: options.server(),
		Resources: convert(s.Resources, toJSONResource), Notices: s.Notices,
		Skipped: convert(s.Skipped, func(skipped resolver.Skipped) jsonSkipped {
			return jsonSkipped{toJSONID(skipped.ResourceIdentifier), skipped.Reason, skipped.Source.String()}
		}),
	}
}

func toJSONID(id target.ID) jsonID {
	return jsonID{id.GroupKind.Group, id.GroupKind.Kind, id.Namespace, id.Name, id.Context}
}

func toJSONResource(r resolver.ResourceResult) jsonResource {
	return jsonResource{
		jsonID: toJSONID(r.ResourceIdentifier), Selector: r.Selector, Source: r.Source.String(), Zone: r.Zone,
		Status: string(r.Status), Reason: r.Reason, Message: r.Message, Basis: string(r.Basis), Rule: r.Rule,
		Elapsed: seconds(r.Elapsed), Error: errorText(r.Error), Removed: r.Removed,
		Diagnosis: r.Diagnosis, Timeline: toJSONTimeline(r.Timeline),
		Children: convert(r.Children.All(), toJSONResource), CausePath: convert(causePath(&r), toJSONID),
		Warning: r.Warning,
		Warnings: convert(r.Warnings.All(), func(w resolver.Warning) jsonWarning {
			return jsonWarning{string(w.Code), w.Message, toJSONID(w.About)}
		}),
	}
}

func toJSONLog(line *resolver.LogLine) *jsonLog {
	return &jsonLog{
		jsonID: toJSONID(line.Workload), Pod: line.Pod, Container: line.Container, Attempt: line.Attempt,
		Time: toJSONTime(line.Time), Text: line.Text, Omitted: line.Omitted,
	}
}

func toJSONTimeline(t *resolver.Timeline) *jsonTimeline {
	if t == nil {
		return nil
	}
	return &jsonTimeline{Pod: t.Pod, Phases: convert(t.Phases, toJSONPhase)}
}

func toJSONPhase(p resolver.Phase) jsonPhase {
	phase := jsonPhase{Name: p.Name, Subject: p.Subject, Start: toJSONTime(p.Start)}
	if !p.End.IsZero() {
		phase.End, phase.Elapsed = toJSONTime(p.End), new(seconds(p.End.Sub(p.Start)))
	}
	return phase
}

func toJSONTime(t time.Time) string { return t.UTC().Format(jsonTime) }

func errorText(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

func seconds(d time.Duration) float64 {
	return float64(d.Milliseconds()) / 1000
}
