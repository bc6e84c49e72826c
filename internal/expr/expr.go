// Package expr compiles and evaluates CEL in the dialect of Flux's
// healthCheckExprs: an object's top-level fields are the variables.
package expr

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/ext"
	"cel.dev/cel-go/interpreter"
)

// costLimit is what Kubernetes allows one expression.
const costLimit = 1_000_000

// ErrMissing is in the error of an expression that read a field which the
// object does not have. That is normal until a controller has written it.
var ErrMissing = errors.New("the object has no field")

// Error is a fault in the source of an expression.
type Error struct {
	// Line and Column count from 1, in characters.
	Line, Column int
	Message      string
}

func (e *Error) Error() string {
	if e.Line > 1 {
		return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Message)
	}
	return fmt.Sprintf("column %d: %s", e.Column, e.Message)
}

// Program is a compiled expression. It is safe for concurrent use.
type Program struct {
	program cel.Program
	// literals are the expression's string literals, and fields the names of the fields that it selects.
	literals, fields map[string]bool
}

// The environment is immutable, and is built on first use because most waits
// have no expression. The libraries are pinned, so that a stored rule keeps its
// meaning when cel-go changes one.
var environment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(
		cel.DefaultUTCTimeZone(true),
		cel.CrossTypeNumericComparisons(true),
		cel.OptionalTypes(cel.OptionalTypesVersion(4)),
		ext.Strings(ext.StringsVersion(5)),
		ext.Sets(ext.SetsVersion(0)),
		ext.Encoders(ext.EncodersVersion(2)),
		ext.Lists(ext.ListsVersion(0)),
		ext.Bindings(ext.BindingsVersion(0)),
	)
})

// Compile compiles an expression that gives a boolean. A fault in the source is an *Error.
func Compile(source string) (*Program, error) {
	return compile(source, cel.BoolType)
}

// CompileText compiles an expression that gives a string.
func CompileText(source string) (*Program, error) {
	return compile(source, cel.StringType)
}

// CompileInt compiles an expression that gives an integer.
func CompileInt(source string) (*Program, error) {
	return compile(source, cel.IntType)
}

// CompileLabels compiles an expression that gives a map of strings.
func CompileLabels(source string) (*Program, error) {
	return compile(source, cel.MapType(cel.StringType, cel.StringType))
}

func compile(source string, want *cel.Type) (*Program, error) {
	if strings.TrimSpace(source) == "" {
		return nil, &Error{Line: 1, Column: 1, Message: "the expression is empty"}
	}
	env, err := environment()
	if err != nil {
		return nil, fmt.Errorf("setting up CEL: %w", err)
	}
	parsed, issues := env.Parse(source)
	if issues.Err() != nil {
		return nil, firstError(issues)
	}
	p := &Program{literals: map[string]bool{}, fields: map[string]bool{}}
	if env, err = env.Extend(p.survey(env, parsed)...); err != nil {
		return nil, &Error{Line: 1, Column: 1, Message: err.Error()}
	}
	checked, issues := env.Check(parsed)
	if issues.Err() != nil {
		return nil, firstError(issues)
	}
	if got := checked.OutputType(); got.Kind() != want.Kind() && !got.IsExactType(cel.DynType) {
		return nil, &Error{Line: 1, Column: 1, Message: fmt.Sprintf("the expression gives %s, not %s", got, want)}
	}
	p.program, err = env.Program(checked, cel.CostLimit(costLimit), cel.EvalOptions(cel.OptOptimize))
	if err != nil {
		return nil, &Error{Line: 1, Column: 1, Message: err.Error()}
	}
	return p, nil
}

// survey records the literals and fields of an expression. It declares each name in it as a variable of any type, since
// an object may have any field. The checker then still finds unknown functions and wrong arguments, which would
// otherwise show only as a timeout.
func (p *Program) survey(env *cel.Env, parsed *cel.Ast) (variables []cel.EnvOption) {
	declared := map[string]bool{}
	ast.PreOrderVisit(parsed.NativeRep().Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		switch e.Kind() {
		case ast.LiteralKind:
			if text, ok := e.AsLiteral().(types.String); ok {
				p.literals[string(text)] = true
			}
		case ast.SelectKind:
			p.fields[e.AsSelect().FieldName()] = true
		case ast.IdentKind:
			name := e.AsIdent()
			// "type" is a field of Secrets and Events far more often than the type of types.
			if _, isType := env.CELTypeProvider().FindIdent(name); declared[name] || (isType && name != "type") {
				return
			}
			declared[name] = true
			variables = append(variables, cel.Variable(name, cel.DynType))
		default:
		}
	}))
	return variables
}

func firstError(issues *cel.Issues) *Error {
	first := issues.Errors()[0]
	return &Error{
		Line:    max(first.Location.Line(), 1),
		Column:  max(first.Location.Column(), 0) + 1,
		Message: strings.TrimSuffix(first.Message, " (in container '')"),
	}
}

// Mentions tells whether the expression has this string literal, such as the
// type of a condition. A nil Program mentions nothing.
func (p *Program) Mentions(literal string) bool {
	return p != nil && p.literals[literal]
}

// Selects tells whether the expression reads a field of this name, at any depth.
func (p *Program) Selects(field string) bool {
	// In a.?b and a['b'] the name is a literal.
	return p != nil && (p.fields[field] || p.literals[field])
}

// Bool evaluates an expression from Compile.
func (p *Program) Bool(object map[string]any) (bool, error) {
	result, err := evaluate[types.Bool](p, object)
	return bool(result), err
}

// Text evaluates an expression from CompileText.
func (p *Program) Text(object map[string]any) (string, error) {
	result, err := evaluate[types.String](p, object)
	return string(result), err
}

// Int evaluates an expression from CompileInt.
func (p *Program) Int(object map[string]any) (int, error) {
	result, err := evaluate[types.Int](p, object)
	return int(result), err
}

// Labels evaluates an expression from CompileLabels.
func (p *Program) Labels(object map[string]any) (map[string]string, error) {
	value, err := evaluate[ref.Val](p, object)
	if err != nil {
		return nil, err
	}
	native, err := value.ConvertToNative(reflect.TypeFor[map[string]string]())
	labels, ok := native.(map[string]string)
	if err != nil || !ok {
		return nil, errors.New("the expression does not give a map of strings")
	}
	return labels, nil
}

func evaluate[T ref.Val](p *Program, object map[string]any) (T, error) {
	var none T
	value, _, err := p.program.Eval(withConditionList(object))
	if err != nil {
		return none, plainError(err)
	}
	result, ok := value.(T)
	if !ok {
		return none, fmt.Errorf("the expression gives %s, not %s", value.Type().TypeName(), none.Type().TypeName())
	}
	return result, nil
}

// withConditionList gives the object with "conditions: null", which is how Go
// writes a list that was never filled, as an empty list.
func withConditionList(object map[string]any) map[string]any {
	status, _ := object["status"].(map[string]any)
	if conditions, present := status["conditions"]; !present || conditions != nil {
		return object
	}
	object, status = maps.Clone(object), maps.Clone(status)
	object["status"], status["conditions"] = status, []any{}
	return object
}

func plainError(err error) error {
	if _, cancelled := errors.AsType[interpreter.EvalCancelledError](err); cancelled {
		return fmt.Errorf("the expression passed its cost limit of %d; avoid loops within loops", costLimit)
	}
	// cel-go has no exported type for these two.
	for _, prefix := range []string{"no such key: ", "no such attribute(s): "} {
		if field, ok := strings.CutPrefix(err.Error(), prefix); ok {
			return fmt.Errorf("%w %q", ErrMissing, field)
		}
	}
	return err
}
