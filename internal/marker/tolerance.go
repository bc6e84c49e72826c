package marker

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"
)

// The annotations that loosen the wait for one object. They are read from the live object, so they hold for a child
// that has no manifest too.
const (
	MinAvailable = "kwait/min-available"
	Grace        = "kwait/grace"
)

// ParseMinAvailable takes a number of pods or a percentage.
func ParseMinAvailable(value string) (*intstr.IntOrString, error) {
	digits, isPercentage := strings.CutSuffix(strings.TrimSpace(value), "%")
	number, err := strconv.ParseInt(digits, 10, 32)
	switch {
	case err != nil || number < 1 || isPercentage && number > 100:
		return nil, fmt.Errorf("%q is neither a number of pods from 1 nor a percentage from 1%% to 100%%", value)
	case isPercentage:
		return new(intstr.FromString(fmt.Sprintf("%d%%", number))), nil
	default:
		return new(intstr.FromInt32(int32(number))), nil
	}
}

// ParseGrace takes a duration.
func ParseGrace(value string) (*time.Duration, error) {
	grace, err := time.ParseDuration(strings.TrimSpace(value))
	if err != nil || grace < 0 {
		return nil, fmt.Errorf("%q is not a length of time, such as 90s or 5m", value)
	}
	return &grace, nil
}
