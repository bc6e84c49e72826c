package feed

import (
	"maps"
	"slices"
)

const (
	// Up to this many names in a namespace are each read by name.
	fewNames = 4
	// Secrets that nobody asked for should not cross the wire at all.
	fewSecrets = 20
	// More names than this are listed however crowded their namespace is.
	tooManyNames = 500
	// FewNamespaces is the most that are read one by one without first trying the whole cluster.
	FewNamespaces = 8
	// A request costs the server about as much as sending this many objects.
	objectsPerRequest = 20
)

// Names holds the wanted names by namespace; cluster-scoped ones are under "".
type Names map[string][]string

// Plan gives the cheapest queries that cover the names. base has the kind and the form.
func Plan(base Query, names Names) []Query {
	if len(names) <= FewNamespaces || isSecret(base) {
		return byNamespace(base, names)
	}
	for _, inNamespace := range names {
		base.MaxObjects += int64(len(inNamespace)) + 2*objectsPerRequest
	}
	return []Query{base}
}

// Narrow gives smaller queries to replace one that was refused or crowded, or
// none if it is already for a single name.
func Narrow(query Query, names Names) []Query {
	query.MaxObjects = 0
	inNamespace, covered := names[query.Namespace]
	switch {
	case query.Name != "":
		return nil
	case covered:
		return byName(query, inNamespace)
	default:
		return byNamespace(query, names)
	}
}

func byNamespace(base Query, names Names) []Query {
	var queries []Query
	for _, namespace := range slices.Sorted(maps.Keys(names)) {
		query, count := base, len(names[namespace])
		query.Namespace = namespace
		switch {
		case count <= fewNames, isSecret(base) && count <= fewSecrets:
			queries = append(queries, byName(query, names[namespace])...)
			continue
		case count > tooManyNames:
		case isSecret(base):
			query.MaxObjects = int64(2 * count)
		default:
			query.MaxObjects = int64((count + 5) * objectsPerRequest)
		}
		queries = append(queries, query)
	}
	return queries
}

func byName(base Query, names []string) []Query {
	queries := make([]Query, len(names))
	for i, name := range names {
		queries[i] = base
		queries[i].Name = name
	}
	return queries
}

func isSecret(query Query) bool { return query.Kind.Group == "" && query.Kind.Kind == "Secret" }
