package redact

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"testing"
)

// The files in testdata are what kubectl 1.34, Helm 4.2 and the API server 1.34 printed. Each secret in them has the
// word SECRET, or is the number 55501.
var recorded = map[string][]string{
	"secret-patch":           {"cannot convert int64 to string"},
	"secret-not-base64":      {"illegal base64 data at input byte 6"},
	"secret-server-side":     {"shop/keys", ".stringData.l: expected string", ".stringData.password: expected string"},
	"secret-data-is-text":    {".stringData: expected map"},
	"secret-patch-forbidden": {"keys", "cannot patch resource"},
	"pod-diff":               {"pod updates may not change fields"},
	"pod-server-side":        {"PASSWORD", "args[1]: expected string"},
	"job-template":           {"spec.template: Invalid value", "field is immutable"},
	"no-merge-key":           {"Kind=Deployment", "does not contain declared merge key: name"},
	"helm-three-errors": {
		".stringData.port: expected string", "shop/p /v1, Kind=Pod", "&& server-side apply failed for object shop/d",
		"spec.selector: Invalid value", "field is immutable",
	},
	"helm-three-errors-quoted": {"shop/keys", "shop/p /v1, Kind=Pod", "object shop/d", "field is immutable"},
}

func hasSecret(text string) bool {
	return strings.Contains(text, "SECRET") || strings.Contains(text, "55501")
}

// A controller may quote an error, put it on one line, join it to others or cut it short.
func TestRecordedErrors(t *testing.T) {
	for name, kept := range recorded {
		t.Run(name, func(t *testing.T) {
			content, err := os.ReadFile("testdata/" + name + ".txt")
			must(t, err)
			message := string(content)
			for _, form := range []string{
				message, strconv.Quote(message), strconv.Quote(strconv.Quote(message)),
				strings.Join(strings.Fields(message), " "), "[" + message + ", " + message + "]",
			} {
				got := Text(form)
				if hasSecret(got) || Text(got) != got {
					t.Errorf("got %s\nand then %s", got, Text(got))
				}
				for _, words := range kept {
					if !strings.Contains(got, words) {
						t.Errorf("%q is lost from %s", words, got)
					}
				}
			}
			for length := range min(len(message), 1500) {
				if got := Text(message[:length]); hasSecret(got) {
					t.Fatalf("cut to %d bytes, got %s", length, got)
				}
			}
		})
	}
}

func TestText(t *testing.T) {
	for _, c := range [][2]string{
		{
			`cannot patch "keys" with kind Secret: patch: Invalid value: "{\"data\":{\"a\":\"}SECRET\\\"\"}}": bad && ` +
				`cannot patch "web" with kind Deployment: Invalid value: v1.LabelSelector{MatchLabels:map[string]string{"a":"b"}}: immutable`,
			`cannot patch "keys" with kind Secret: patch: Invalid value: "{...}": bad && ` +
				`cannot patch "web" with kind Deployment: Invalid value: v1.LabelSelector{...}: immutable`,
		},
		{
			"may not change fields\n  core.PodSpec{\n  \tEnv: {\n- \t\tValue: `a\"}}SECRET`,\n  \t},\n  }\n && cannot patch \"web\"",
			"may not change fields\n  core.PodSpec{...}\n && cannot patch \"web\"",
		},
		{`Object: &{map["data":map["a":"SECRET"]]} for: "x"`, `Object: &{...} for: "x"`},
		{"map: map[value:a]SECRET] does not contain key: name", "map: {...} does not contain key: name"},
		{"The order in patch list:\n[map[name:A value:SECRET] map[name:B]]\n doesn't match", "The order in patch list:\n[{...} {...}\n doesn't match"},
		{`got {Name:A Value:SECRET} and {'a': 'SECRET'} and {a: SECRET}.`, `got {...} and {...} and {...}.`},
		{`patch [{"op":"add","value":"SECRET"}] failed`, `patch [{...}] failed`},
		{`found 0, error found in #10 byte of ...|SECRET":0}}|..., bigger context ...|"SECRET"},"a":{|...; next`, `found 0, error found in #10 byte of {...}; next`},
		{"line 3: cannot unmarshal !!str `SECRET...` into map", "line 3: cannot unmarshal !!str {...} into map"},
		{"bad patch [kind: Secret\nstringData:\n  a: SECRET\n  b: |\n    SECRET\n]: no target", "bad patch [kind: Secret\nstringData:{...}\n]: no target"},
		{`status 401: {"errors":[{"code":"DENIED","detail":{"a":"SECRET"}}]}`, `status 401: {"errors":[{"code":"DENIED","detail":{...}}]}`},

		{"dial postgres://shop:SECRET@db:5432/a: refused", "dial postgres://shop:***@db:5432/a: refused"},
		{"redis://:SE@CRET@cache and oci://a:SECRET@host/app@sha256:1", "redis://:***@cache and oci://a:***@host/app@sha256:1"},
		{"amqp://a:SE/CR@ET@mq", "amqp://a:***@mq"},
		{"clone 'https://ghp_SECRET0123456789@git.example.com/a'", "clone 'https://***@git.example.com/a'"},
		{"shop:SECRET@tcp(db:3306)/a", "shop:***@tcp(db:3306)/a"},
		{`Get "https://a/b?access_token=SECRET&page=2&sig=SECRET": EOF`, `Get "https://a/b?access_token=***&page=2&sig=***": EOF`},
		{`run --token=SECRET --db-password SECRET --api-key="a SECRET" PGPASSWORD='a SECRET' -v`, `run --token=*** --db-password *** --api-key="***" PGPASSWORD='***' -v`},
		{`Invalid value: ["--token","SECRET","-v"]`, `Invalid value: ["--token","***","-v"]`},
		{`command "check --requirepass SECRET" timed out`, `command "check --requirepass ***" timed out`},
		{"`helm template . --set db.pw=a SECRET --set-string b=SECRET <api versions removed>` failed", "`helm template . --set db.pw=*** --set-string b=*** <api versions removed>` failed"},
		{`spec.password: Invalid value: "SECRET": too short`, `spec.password: Invalid value: "***": too short`},
		{`at '/db/password': 'SECRET' does not match`, `at '/db/password': '***' does not match`},
		{"Authorization: Basic SECRET", "Authorization: Basic ***"},
		{"Input string SECRET does not match sops' data format", "Input string *** does not match sops' data format"},
		{"-----BEGIN EC PRIVATE KEY-----\nSECRET\n-----END EC", "-----BEGIN EC PRIVATE KEY-----***-----END EC"},
	} {
		if got := Text(c[0]); got != c[1] || Text(got) != got {
			t.Errorf("got  %s\nwant %s\nthen %s", got, c[1], Text(got))
		}
	}
}

func TestTextKeepsWhatExplains(t *testing.T) {
	for _, message := range []string{
		"0/3 nodes are available: 1 node(s) had untolerated taint {node-role.kubernetes.io/control-plane: }, " +
			"2 node(s) had untolerated taint {CriticalAddonsOnly: true}.",
		`couldn't parse image name "web:${TAG}" or "{{ .Values.image }}"`,
		`regex used for validation is '[a-z0-9]([-a-z0-9]{0,61})?'`,
		`invalid character '{' after top-level value; expected { but found x`,
		`failed to get secret: secret "api-keys" not found; failed to fetch token: 401 Unauthorized`,
		`pull oci://registry:5000/app@sha256:abc from ssh://git@example.com/a and http://[::1]:80/a@b`,
		`--token-file=/run/token --password=$(PASSWORD) --bypass=cache secretName=keys --use-token=true`,
		`cannot unmarshal string into Go value of type map[string]interface {}`,
		`no instance type satisfied resources {"cpu":"4","memory":"8Gi"}`,
		`containers with unready status: [app]`,
	} {
		if got := Text(message); got != message {
			t.Errorf("got  %s\nwant %s", got, message)
		}
	}
}

func TestCredentialsKeepsALogThatIsJSON(t *testing.T) {
	got := Credentials(`{"msg":"dial mysql://a:SECRET@db","password":"SECRET","user":"a"}` + "\ntoken=\"SECRET\nnext")
	if want := `{"msg":"dial mysql://a:***@db","password":"***","user":"a"}` + "\ntoken=\"***\nnext"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestError(t *testing.T) {
	err := Error(fmt.Errorf(`converting {"a":"SECRET"}: %w`, fs.ErrInvalid))
	if err.Error() != "converting {...}: invalid argument" || !errors.Is(err, fs.ErrInvalid) || Error(nil) != nil {
		t.Errorf("got %v", err)
	}
}

func FuzzText(f *testing.F) {
	f.Add(`a "map[b:{\"c\":1}]" @@ -1 +1 @@ "d" --token='e' x://y:z@h`)
	f.Fuzz(func(t *testing.T, message string) {
		if got := Text(message); len(got) > 6*len(message) {
			t.Errorf("got %q", got)
		}
	})
}
