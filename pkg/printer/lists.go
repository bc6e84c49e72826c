package printer

// first splits a list into those to show and the number of the others.
func first[T any](list []T, limit int) (shown []T, more int) {
	limit = min(limit, len(list))
	return list[:limit], len(list) - limit
}

// convert returns what a function makes of each item.
func convert[From, To any](items []From, each func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = each(item)
	}
	return converted
}

// groupBy groups the items by their keys. The groups are in the order of their first items.
func groupBy[List ~[]T, T any, K comparable](items List, keyOf func(T) K) (groups []List) {
	index := map[K]int{}
	for _, item := range items {
		key := keyOf(item)
		i, known := index[key]
		if !known {
			i = len(groups)
			index[key], groups = i, append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}
