package goal

// Default gives the goal ready.
func Default() *Goal { return &Goal{ready: true} }
