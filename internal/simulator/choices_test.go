package simulator

import (
	"fmt"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// choices are the random decisions that make a story. Each depends only on the seed and on its own key, so that a
// story is shrunk by giving single keys their plainest value, and what remains is still a valid story.
type choices struct {
	seed  uint64
	plain map[choiceKey]bool
	// made holds those that did not come out as the plainest value.
	made []choice
}

type choiceKey struct{ subject, question string }

type choice struct {
	choiceKey
	answer any
}

// pick chooses among options, of which the first is the plainest. To make one likelier, repeat it.
func pick[T comparable](c *choices, subject, question string, options ...T) T {
	return decide(c, choiceKey{subject, question}, options[0], func(n uint64) T { return options[n%uint64(len(options))] })
}

func (c *choices) chance(subject, question string, percent uint64) bool {
	return decide(c, choiceKey{subject, question}, false, func(n uint64) bool { return n%100 < percent })
}

func decide[T comparable](c *choices, key choiceKey, plainest T, from func(random uint64) T) T {
	if c.plain[key] {
		return plainest
	}
	hash := fnv.New64a()
	hash.Write([]byte(key.subject + "/" + key.question))
	answer := from(rand.NewPCG(c.seed, hash.Sum64()).Uint64())
	if answer != plainest {
		c.made = append(c.made, choice{key, answer})
	}
	return answer
}

// about lists the choices that were made for a subject, but for those with the given questions.
func (c *choices) about(subject string, except ...string) string {
	var words []string
	for _, made := range c.made {
		switch {
		case made.subject != subject || slices.Contains(except, made.question):
		case made.answer == true:
			words = append(words, made.question)
		default:
			words = append(words, fmt.Sprint(made.question, "=", made.answer))
		}
	}
	return strings.Join(words, ", ")
}

// shrink makes one choice after another plain, for as long as the story still fails.
func shrink(s *story, fails func(*story) bool) *story {
	for isSmaller := true; isSmaller; {
		isSmaller = false
		for _, made := range s.choices.made {
			if !slices.ContainsFunc(s.choices.made, func(c choice) bool { return c.choiceKey == made.choiceKey }) {
				continue
			}
			plain := map[choiceKey]bool{made.choiceKey: true}
			maps.Copy(plain, s.choices.plain)
			if smaller := newStory(s.choices.seed, plain); fails(smaller) {
				s, isSmaller = smaller, true
			}
		}
	}
	return s
}
