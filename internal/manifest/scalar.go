package manifest

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// kubectl reads YAML 1.1 with go.yaml.in/yaml/v2 and then passes it through JSON. The library that keeps positions
// reads YAML 1.2, so scalars are resolved here.

// scalar returns a node's value: nil, a bool, an int64, a float64 or a string.
func scalar(node *yaml.Node) (any, error) {
	data, err := resolve(node)
	if f, isFloat := data.(float64); isFloat {
		if math.IsInf(f, 0) || math.IsNaN(f) {
			return nil, fmt.Errorf("%s is a number that JSON cannot hold", node.Value)
		}
		return wholeNumbers(f), nil
	}
	return data, err
}

func resolve(node *yaml.Node) (any, error) {
	if node.Style == 0 {
		return plain(node.Value), nil
	}
	if node.Style&yaml.TaggedStyle == 0 {
		return node.Value, nil
	}
	data := plain(node.Value)
	_, isBool := data.(bool)
	whole, isInt := data.(int64)
	_, isFloat := data.(float64)
	switch tag := node.ShortTag(); {
	case tag == "!!binary":
		decoded, err := base64.StdEncoding.DecodeString(node.Value)
		if err != nil {
			return nil, errors.New("a !!binary value is not base64")
		}
		return string([]rune(string(decoded))), nil
	case tag == "!!float" && isInt:
		return float64(whole), nil
	case tag == "!!null" && data == nil, tag == "!!bool" && isBool, tag == "!!int" && isInt, tag == "!!float" && isFloat:
		return data, nil
	case tag == "!!null", tag == "!!bool", tag == "!!int", tag == "!!float":
		return nil, fmt.Errorf("%.60q is not a %s", node.Value, tag)
	default:
		return node.Value, nil
	}
}

// plain resolves a scalar that has neither quotes nor a tag.
func plain(text string) any {
	if data, special := notText(text); special {
		return data
	}
	return text
}

func notText(text string) (data any, special bool) {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return nil, true
	case "y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON":
		return true, true
	case "n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF":
		return false, true
	case ".nan", ".NaN", ".NAN":
		return math.NaN(), true
	case ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF":
		return math.Inf(1), true
	case "-.inf", "-.Inf", "-.INF":
		return math.Inf(-1), true
	}
	switch first := text[0]; {
	case first == '.':
		if f, err := strconv.ParseFloat(text, 64); err == nil {
			return f, true
		}
	case first == '+' || first == '-' || '0' <= first && first <= '9':
		if number := number(strings.ReplaceAll(text, "_", "")); number != nil {
			return number, true
		}
	}
	return nil, false
}

func number(text string) any {
	decimal := true
	for i := range len(text) {
		switch b := text[i]; {
		case '0' <= b && b <= '9', b == '+', b == '-', b == '.', b == 'e', b == 'E':
		case 'a' <= b|0x20 && b|0x20 <= 'f', b|0x20 == 'x', b|0x20 == 'o':
			decimal = false
		default:
			return nil // most are quantities, and a failed parse allocates
		}
	}
	if n, err := strconv.ParseInt(text, 0, 64); err == nil {
		return n
	}
	if n, err := strconv.ParseUint(text, 0, 64); err == nil {
		return float64(n)
	}
	if f, err := strconv.ParseFloat(text, 64); decimal && err == nil {
		return f
	}
	// The old library also takes a sign after the prefix.
	if bits, binary := strings.CutPrefix(text, "0b"); binary {
		if n, err := strconv.ParseInt(bits, 2, 64); err == nil {
			return n
		}
	}
	return nil
}

// wholeNumbers makes integers of the floats that JSON writes without a fraction: 1.0 reaches the server as 1.
func wholeNumbers(data any) any {
	switch typed := data.(type) {
	case float64:
		if typed == math.Trunc(typed) {
			if n, err := strconv.ParseInt(strconv.FormatFloat(typed, 'f', -1, 64), 10, 64); err == nil {
				return n
			}
		}
	case []any:
		for i, item := range typed {
			typed[i] = wholeNumbers(item)
		}
	case map[string]any:
		for key, item := range typed {
			if _, isString := item.(string); !isString {
				typed[key] = wholeNumbers(item)
			}
		}
	}
	return data
}

// keyText is the JSON key for a YAML one, which need not be a string.
func keyText(node *yaml.Node) (string, error) {
	data, err := resolve(node)
	switch typed := data.(type) {
	case string:
		return typed, nil
	case bool, int64:
		return fmt.Sprint(typed), nil
	case float64:
		return strings.NewReplacer("+Inf", ".inf", "-Inf", "-.inf", "NaN", ".nan").Replace(strconv.FormatFloat(typed, 'g', -1, 32)), nil
	}
	if err == nil {
		err = errors.New("a key is null")
	}
	return "", err
}
