package apiserver

import (
	"bytes"

	"k8s.io/apimachinery/pkg/api/resource"
)

// isHugeNumber finds what Kubernetes' parser of quantities would expand digit by digit: 1e999999999 takes it minutes.
func isHugeNumber(text []byte) bool {
	const mostDigits, mostInExponent = 400, 3
	text = bytes.TrimSpace(text)
	suffix := bytes.TrimLeftFunc(text, func(r rune) bool { return '0' <= r && r <= '9' || r == '.' || r == '+' || r == '-' })
	if len(text)-len(suffix) > mostDigits {
		return true
	}
	if len(suffix) == 0 || suffix[0] != 'e' && suffix[0] != 'E' {
		return false
	}
	exponent := bytes.TrimLeft(suffix[1:], "+-0")
	return len(exponent) > mostInExponent && len(bytes.TrimLeft(exponent, "0123456789")) == 0
}

// exceeds compares two decoded quantities. One that is missing counts as zero.
func exceeds(a, b string) bool {
	first, _ := resource.ParseQuantity(a)
	second, _ := resource.ParseQuantity(b)
	return first.Cmp(second) > 0
}
