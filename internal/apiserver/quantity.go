package apiserver

import (
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

// Kubernetes' parser expands an exponent digit by digit, so 1e999999999 would take it minutes.
const (
	longestQuantity = 400
	longestExponent = len("-999")
)

// quantity returns a quantity's canonical spelling, which is the one that a policy's message will show.
func (w *walker) quantity(v any, roundToMilli bool) any {
	var written string
	switch typed := v.(type) {
	case string:
		written = typed
	case int64:
		written = strconv.FormatInt(typed, 10)
	case float64:
		written = jsonNumber(typed)
	}
	q, ok := parseQuantity(strings.TrimSpace(written))
	if !ok {
		w.report(BadQuantity, "is "+describe(v)+", which is not a quantity", "write it like 250m, 2, 512Mi or 8G")
		return "0"
	}
	if roundToMilli {
		q.RoundUp(resource.Milli)
	}
	if canonical := q.String(); v != canonical {
		return canonical
	}
	return v
}

func parseQuantity(s string) (resource.Quantity, bool) {
	if e := strings.LastIndexAny(s, "eE"); len(s) > longestQuantity ||
		e >= 0 && len(strings.TrimLeft(s[e+1:], "+-0")) >= longestExponent {
		return resource.Quantity{}, false
	}
	q, err := resource.ParseQuantity(s)
	return q, err == nil
}

func exceeds(a, b string) bool {
	first, _ := parseQuantity(a)
	second, _ := parseQuantity(b)
	return first.Cmp(second) > 0
}

// jsonNumber spells a float as encoding/json does, since the spelling picks the quantity's format.
func jsonNumber(f float64) string {
	if size := max(f, -f); size != 0 && (size < 1e-6 || size >= 1e21) {
		return strconv.FormatFloat(f, 'e', -1, 64)
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}
