package feed

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func names(namespaces, each int) Names {
	all := Names{}
	for n := range namespaces {
		namespace := fmt.Sprint("ns", n)
		for i := range each {
			all[namespace] = append(all[namespace], fmt.Sprint("o", i))
		}
	}
	return all
}

// shape counts queries by their reach.
func shape(queries []Query) string {
	counts := map[string]int{}
	for _, query := range queries {
		reach := "name"
		switch {
		case query.Name != "":
		case query.Namespace != "":
			reach = "namespace"
		default:
			reach = "cluster"
		}
		if query.MaxObjects > 0 {
			reach += " unless crowded"
		}
		counts[reach]++
	}
	return fmt.Sprint(counts)
}

var (
	configMaps = Query{Kind: allConfigMaps.Kind}
	secrets    = Query{Kind: allConfigMaps.Kind.GroupVersion().WithKind("Secret")}
)

func TestPlan(t *testing.T) {
	for name, test := range map[string]struct {
		base  Query
		names Names
		want  string
	}{
		"nothing":                    {configMaps, nil, "map[]"},
		"a few names":                {configMaps, names(2, 4), "map[name:8]"},
		"many names":                 {configMaps, names(2, 5), "map[namespace unless crowded:2]"},
		"too many to name":           {configMaps, names(1, 501), "map[namespace:1]"},
		"many namespaces":            {configMaps, names(9, 1), "map[cluster unless crowded:1]"},
		"many with no namespace":     {configMaps, Names{"": names(1, 5)["ns0"]}, "map[cluster unless crowded:1]"},
		"secrets by name":            {secrets, names(1, 20), "map[name:20]"},
		"secrets in many namespaces": {secrets, names(50, 1), "map[name:50]"},
		"many secrets":               {secrets, names(1, 21), "map[namespace unless crowded:1]"},
	} {
		if got := shape(Plan(test.base, test.names)); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestNarrowingCoversEachNameOnceAndEnds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		base, wanted, total := []Query{configMaps, secrets}[random.IntN(2)], Names{}, 0
		for n := range 1 + random.IntN(12) {
			inNamespace := names(1, 1+random.IntN(30))["ns0"]
			wanted[fmt.Sprint("ns", n)] = inNamespace
			total += len(inNamespace)
		}
		if random.IntN(4) == 0 {
			wanted, total = Names{"": wanted["ns0"]}, len(wanted["ns0"])
		}
		queries := Plan(base, wanted)
		for range 2 { // cluster to namespace to name
			wantEachCoveredOnce(t, queries, wanted)
			var next []Query
			for _, query := range queries {
				if query.Name == "" && query.MaxObjects > 0 && query.MaxObjects < int64(len(wanted[query.Namespace])) {
					t.Fatalf("%+v is crowded by the wanted objects alone", query)
				}
				narrower := Narrow(query, wanted)
				if narrower == nil {
					narrower = []Query{query}
				}
				next = append(next, narrower...)
			}
			queries = next
		}
		wantEachCoveredOnce(t, queries, wanted)
		if got, want := shape(queries), fmt.Sprintf("map[name:%d]", total); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}

func wantEachCoveredOnce(t *testing.T, queries []Query, wanted Names) {
	t.Helper()
	for namespace, inNamespace := range wanted {
		for _, name := range inNamespace {
			covering := slices.DeleteFunc(slices.Clone(queries), func(q Query) bool {
				return q.Namespace != "" && q.Namespace != namespace || q.Name != "" && q.Name != name
			})
			if len(covering) != 1 {
				t.Fatalf("%s in %q is covered by %v", name, namespace, covering)
			}
		}
	}
}
