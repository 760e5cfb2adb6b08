package proof

import (
	"fmt"
	"strings"
	"testing"
	// The named zones must not depend on the machine's files.
	_ "time/tzdata"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/lockstep/lockstep/generator/internal/backend/torego/passes"
	"github.com/lockstep/lockstep/generator/internal/source/program"
)

// library is one of Kubernetes' types that is read from a text.
type library struct {
	// expressions read the texts object.a and object.b. The first says whether a is well formed.
	expressions []string
	// spellings are the edges, well formed and not. patterns draw more.
	spellings string
	patterns  []string
}

func libraries() map[string]library {
	calls := func(receiver, names string) (all []string) {
		for name := range strings.FieldsSeq(names) {
			all = append(all, receiver+"."+name)
		}
		return all
	}
	const (
		octet = `(0|1|127|169|224|254|255|256|01|[1-9][0-9]?)`
		v4    = `(` + octet + `\.){3}` + octet
		group = `(0|0|0|1|ffff|fe80|FF02|[0-9a-f]{1,4})`
		v6    = `((` + group + `:){7}` + group + `|(` + group + `:){0,4}:(` + group + `:){0,4}(` + group + `|` + v4 + `))`
		parts = "getFullYear(Z) getMonth(Z) getDate(Z) getDayOfMonth(Z) getDayOfYear(Z) getDayOfWeek(Z) getHours(Z) getMinutes(Z) getSeconds(Z) getMilliseconds(Z)"
	)
	return map[string]library{
		"ip": {
			append([]string{"isIP(object.a)", "ip.isCanonical(object.a)", "string(ip(object.a))", "ip(object.a) == ip(object.b)"},
				calls("ip(object.a)", "family() isUnspecified() isLoopback() isLinkLocalMulticast() isLinkLocalUnicast() isGlobalUnicast()")...),
			`192.0.2.1 :: 0.0.0.0 255.255.255.255 127.0.0.1 224.0.0.9 224.0.1.9 169.254.0.1 ::1 1:: ff02::1 ff12::1 ff03::1 febf::1 fec0::1 2001:DB8::1 1:0:0:2:0:0:0:3
			1:0:0:2:0:0:3:4 1:0:2:3:4:5:6:7 1:2:3:4:5:6:7:: 1:2:3:4:5:6:7:8:: ::192.0.2.1 ::ffff:192.0.2.1 ::ffff:1:2 1:2:3:4:5:6:192.0.2.1 192.0.2.1:: fe80::1%eth0
			01.2.3.4 1.2.3 1.2.3.4.5 1.2.3.256 ::: 1::2::3 :1:: 12345:: ١.2.3.4 10:0:0:a:b:c:d:e`,
			[]string{v4, v6, `[0-9a-f:.%]{0,9}`},
		},
		"cidr": {
			append([]string{"isCIDR(object.a)", "string(cidr(object.a))", "string(cidr(object.a).masked())", "string(cidr(object.a).ip())", "cidr(object.a) == cidr(object.a).masked()"},
				calls("cidr(object.a)", "prefixLength() containsCIDR(object.b) containsCIDR(cidr(object.b)) containsIP(cidr(object.b).ip()) containsIP(object.b.split('/')[0])")...),
			`192.0.2.0/24 ::/0 0.0.0.0/0 192.0.2.129/25 192.0.2.1/32 192.0.2.1/33 192.0.2.0/024 192.0.2.0/+4 192.0.2.0/ 192.0.2.0 ::1/128 ::1/129 ::ffff:1.2.3.4/120 fe80::%a/64 1.2.3.4/8/8`,
			[]string{v4 + `/[0-3]?[0-9]`, v6 + `/1?[0-2]?[0-9]`},
		},
		"url": {
			append([]string{"isURL(object.a)"}, calls("url(object.a)", "getScheme() getHost() getHostname() getPort() getEscapedPath() getQuery()")...),
			`https://u:p@example.com:80/a%20b?k=1&k=2&j#f * /a //a/b ///a // a a:b mailto:a@example.com?s=1 HTTP://É.example/É[ http://[::1]:80/ http://[fe80::1%25e%20]/ http://[192.0.2.1]/
			http://[::1 http://a[b] http://a:b http://a:1:2 db://a:1,b:2 http://a#f http://a/#%zz /a?%zz=1&b=%zz&c;d=1&=e&&f=g=h+i http://%41/ http://%C3%A9%25/ /%2f+é /%z http://a@b@c/ :a http:// http://a:/?`,
			[]string{
				`(https?:|Db\+1:|)//([a-z:%4@]{0,3}@)?([a-cé.]{0,3}|%25|\[` + v6 + `(%25[a%20]{0,3})?\])(:[0-9]{0,2}){0,2}(/([a/+ é\[!"]|%2[0f]){0,5})?(\?([ab=&+;]|%2[06z]){0,7})?(#[a%20]{0,3})?`,
				`(a:|/)[a:/?#@\[\]%25* \n]{0,8}`,
			},
		},
		"semver": {
			append([]string{"isSemver(object.a, true)", "isSemver(object.a)", "semver(object.a) == semver(object.b)", "string(semver(object.a).major())"},
				calls("semver(object.a, true)", "minor() patch() compareTo(semver(object.b,true)) isLessThan(semver(object.b,false)) isGreaterThan(semver('1.0.0-a.1'))")...),
			`1.0.0-a.1 1.0.0 1.0.0+b.01 1.0.0-a 1.0.0-a- 1.0.0-a.b 1.0.0-a.10 1.0.0-1 1.0.0-01 1.0.0-0a 1.0.0- 1.0.0+ 1.0.0-a..b 1.0.0+a+b v1 v01.002 1.0-a 1.0+a 1.0.-a 1.0.00-a 1..1 1. v vv1 1.0.0.0
			9223372036854775807.0.0 9223372036854775808.0.0 18446744073709551615.0.0 18446744073709551616.0.0 1.0.0-18446744073709551616 1.0.0-é`,
			[]string{`v?0?[01]\.[019]{1,2}\.[01](-[01a-]{1,2}(\.[019aB]{0,2}){0,2})?(\+[0a.]{0,3})?`, `v?[01.+a-]{0,6}`},
		},
		"timestamp": {
			append([]string{
				"timestamp(object.a) == timestamp(object.a)", "string(timestamp(object.a))", "int(timestamp(object.a))", "string(timestamp(int(timestamp(object.a))))",
				"timestamp(object.a) == timestamp(object.b)", "timestamp(object.a) <= timestamp(object.b)", "string(int(timestamp(object.a) - timestamp(object.b)))",
				"string(timestamp(object.a) + duration('1h0.5s'))", "string(timestamp(object.a) - duration('2562047h0.75s'))",
				"timestamp(object.a).getHours('-02:30')", "timestamp(object.a).getDate('11:00')", "timestamp(object.a).getHours('Nowhere')",
				"timestamp(object.a).getFullYear() in [2024, 2026] ? timestamp(object.a).getHours('America/New_York') : 0",
			}, calls("timestamp(object.a)", strings.ReplaceAll(parts, "Z", ""))...),
			`2026-07-01T00:00:00Z 1970-01-01T00:00:00.5Z 2026-07-01T02:00:00+02:00 0001-01-01T00:00:00Z 0001-01-01T00:00:00+00:01 0000-12-31T23:00:00-01:00 9999-12-31T23:59:59.9999999999Z
			9999-12-31T23:00:00+05:00 2024-02-29T1:02:03,40-00:00 2100-02-29T00:00:00Z 2400-02-29T00:00:00Z 2026-01-01T00:00:00+24:60 2026-01-01T00:00:00+25:00 2026-01-01t00:00:00z
			2026-01-01T24:00:00Z 2026-01-01T00:00:60Z 2026-01-01T00:00:00.Z 2026-01-01T00:00:00 2026-13-01T00:00:00Z 2026-01-00T00:00:00Z 2026-01-01 1969-12-31T23:59:59.25Z`,
			[]string{`(202[46]|[12][0-9]00|[0-9]{4})-(0[1-9]|1[0-3])-[0-3][0189]T[012]?[0-4]:[05][09]:[0-5][09]([.,][0-9]{1,11})?(Z|[+-][012][0-5]:[036]0)`},
		},
	}
}

// TestLibraries holds each function's value to Kubernetes', on the edges of what it takes and on random texts.
func TestLibraries(t *testing.T) {
	opas := bothOPAs(t)
	for name, l := range libraries() {
		t.Run(name, func(t *testing.T) {
			p := validating(true)
			for i, text := range l.expressions {
				key := string(rune('c' + i))
				p.Variables = append(p.Variables, program.Variable{Name: key, Expr: program.Expr{Text: text}})
				p.Validations = append(p.Validations,
					program.Validation{ID: key, Expr: program.Expr{Text: "dyn(" + text + ") == object." + key}, Fallback: program.Expr{Text: "'no'"}})
			}
			s, seen := mustPrepare(t, p, passes.All(), opas), tally{}
			compare := func(t require.TestingT, a, b any) {
				object := map[string]any{"a": a, "b": b}
				for _, v := range p.Variables {
					object[v.Name] = toJSON(s.eval(s.checked.Variable(v.Name).Tree, object))
				}
				s.expect(t, object, s.inCEL(object))
				seen[map[bool]string{true: "well formed", false: "malformed"}[object["c"] == true]]++
			}
			spellings := strings.Fields(l.spellings)
			for _, a := range append(spellings, "", " "+spellings[0], spellings[0]+"\n") {
				compare(t, a, spellings[0])
				compare(t, spellings[1], a)
			}
			for _, a := range []any{nil, true, int64(-1), int64(253402300800), 0.5, []any{}, map[string]any{}} {
				compare(t, a, a)
			}
			var texts []*rapid.Generator[string]
			for _, pattern := range l.patterns {
				texts = append(texts, rapid.StringMatching(pattern))
			}
			clear(seen)
			rapid.Check(t, func(t *rapid.T) { compare(t, rapid.OneOf(texts...).Draw(t, "a"), rapid.OneOf(texts...).Draw(t, "b")) })
			t.Log(seen)
			require.Greater(t, 10*min(seen["well formed"], seen["malformed"]), seen["well formed"]+seen["malformed"], "the texts are too much of one sort")
		})
	}
}

// TestAsTheServerHasIt has what a later cel-go answers otherwise. The live test of compile asks a real server the same.
func TestAsTheServerHasIt(t *testing.T) {
	s := mustPrepare(t, validating(true,
		"object.a.indexOf('', 5) == 5", "object.a.lastIndexOf('', 5) == 5", "object.a.indexOf('', -1) == -1", "object.a.lastIndexOf('', -1) == -1",
		"object.a.indexOf('c', 5) == -1", "string(timestamp(object.b)) == '2026-01-01T01:00:00.5Z'",
	), passes.All(), bothOPAs(t))
	object, want := map[string]any{"a": "c", "b": "2026-01-01T1:00:00,5Z"}, []string{isTrue, isTrue, isTrue, isTrue, isTrue, isTrue}
	require.Equal(t, want, s.inCEL(object))
	s.expect(t, object, want)
}

// TestLongExpressions has more terms than one rule keeps, with the deciding one and an error in different parts.
func TestLongExpressions(t *testing.T) {
	chain := func(term, operator string) string {
		terms := make([]string, 600)
		for i := range terms {
			terms[i] = fmt.Sprintf(term, i)
		}
		return strings.Join(terms, operator)
	}
	s := mustPrepare(t, validating(true,
		"object.a.exists(x, "+chain("x == %d", " || ")+" || object.b)", "!("+chain("object.a[0] != %d", " && ")+" && object.b)",
	), passes.All(), bothOPAs(t))
	for _, tc := range []struct {
		a, b any
		want []string
	}{
		{int64(0), "", []string{isTrue, isTrue}}, {int64(599), "", []string{isTrue, isTrue}}, {int64(600), "", []string{isError, isError}},
		{int64(600), true, []string{isTrue, isFalse}}, {int64(600), false, []string{isFalse, isTrue}},
	} {
		object := map[string]any{"a": []any{tc.a}, "b": tc.b}
		require.Equal(t, tc.want, s.inCEL(object))
		s.expect(t, object, tc.want)
	}
}

// TestANegativeNumberOnTheLeft would be a subtraction if it began a line of the Rego.
func TestANegativeNumberOnTheLeft(t *testing.T) {
	s := mustPrepare(t, validating(true,
		"-1 == object.a.lastIndexOf(dyn(null))", "object.b > 0 && -1 != object.b", "object.b > 0 && -1 == object.b - 3", "object.b > 0 && -2.5 == object.b",
	), passes.All(), bothOPAs(t))
	object, want := map[string]any{"a": []any{"x"}, "b": int64(2)}, []string{isTrue, isTrue, isTrue, isFalse}
	require.Equal(t, want, s.inCEL(object))
	s.expect(t, object, want)
}
