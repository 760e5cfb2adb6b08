package diff

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lockstep/lockstep/internal/chartmeta"
)

func itemsOf(list json.RawMessage) []string {
	var items []json.RawMessage
	_ = json.Unmarshal(list, &items) // a parameter that one side's policy lacks is empty
	return each(items, text)
}

func (p parameter) compareLists(name string, before, after []string) []finding {
	more := declared(p.Direction.More)
	whole := finding{text: goes(name, listed(before), listed(after)), ways: more}
	switch emptied := len(after) == 0; {
	case slices.Equal(before, after):
		return nil
	case more&either == either: // even the order may matter
		return []finding{whole}
	case len(before) > 0 && len(after) > 0 || p.Direction.Empty == "":
	case p.Direction.Empty == chartmeta.Both:
		whole.ways = either
		return []finding{whole}
	case slices.Contains(slices.Concat(before, after), p.Direction.Wildcard) && p.Direction.Wildcard != "":
		return nil
	default:
		if whole.text += ", where an empty list allows any"; !emptied {
			whole.ways = more.reversed()
		}
		return []finding{whole}
	}
	var found []finding
	if gained := uncovered(after, before, p.stems); gained != nil {
		found = append(found, finding{text: name + " gains " + some(each(gained, shown)), ways: more})
	}
	if lost := uncovered(before, after, p.stems); lost != nil {
		found = append(found, finding{text: name + " loses " + some(each(lost, shown)), ways: more.reversed()})
	}
	return found
}

func listed(items []string) string { return "[" + strings.Join(each(items, shown), ", ") + "]" }

// uncovered gives the entries that stand for something which the others do not. An entry stands for every text that starts
// with one of its stems.
func uncovered(entries, others []string, stems func(string) []string) (left []string) {
	known := map[string]bool{}
	for _, other := range others {
		for _, stem := range stems(other) {
			known[stem] = true
		}
	}
	isNew := func(stem string) bool {
		for end := range len(stem) + 1 {
			if known[stem[:end]] {
				return false
			}
		}
		return true
	}
	for _, entry := range entries {
		if slices.ContainsFunc(stems(entry), isNew) {
			left = append(left, entry)
		}
	}
	return left
}

// exactly is the stem of an entry that stands for itself alone.
func exactly(entry string) []string { return []string{strconv.Quote(entry)} }

func (p parameter) stems(entry string) []string {
	switch {
	case entry == p.Direction.Wildcard && entry != "":
		return []string{""}
	case p.Items == "portRange":
		return portStems(entry)
	case p.Direction.As == chartmeta.AsImages:
		return imageStems(entry)
	case p.Direction.As == chartmeta.AsPaths:
		return []string{strings.TrimSuffix(entry, "/") + "/"}
	case p.Direction.As == chartmeta.AsDomains:
		parts := strings.Split(entry, ".")
		slices.Reverse(parts)
		return []string{strings.Join(parts, ".") + "."}
	}
	return exactly(entry)
}

func portStems(entry string) (ports []string) {
	from, to, _ := strings.Cut(entry, "-")
	// The chart has checked both.
	first, _ := strconv.Atoi(from)
	last, _ := strconv.Atoi(cmp.Or(to, from))
	for port := first; port <= last; port++ {
		ports = append(ports, strconv.Itoa(port)+" ")
	}
	return ports
}

var (
	officialImage = regexp.MustCompile(`^(?:(?:index\.)?docker\.io/)?([^/]+)$`)
	hasRegistry   = regexp.MustCompile(`^(localhost|[^/]*[.:A-Z][^/]*)/`)
	mayBeFolder   = regexp.MustCompile(`[/.:].*[^/:@]$|^localhost$`)
	hasVersion    = regexp.MustCompile(`[:@][^/]*$`)
)

// imageStems mirrors fullPrefixes and isUnder in policies/lib/image.yaml.
func imageStems(prefix string) (stems []string) {
	readings := []string{prefix}
	if mayBeFolder.MatchString(prefix) {
		readings = append(readings, prefix+"/")
	}
	for _, name := range readings {
		if official := officialImage.FindStringSubmatch(name); official != nil {
			name = "docker.io/library/" + official[1]
		} else if strings.HasPrefix(name, "index.docker.io/") {
			name = strings.TrimPrefix(name, "index.")
		} else if !hasRegistry.MatchString(name) {
			name = "docker.io/" + name
		}
		switch name = strings.ToLower(name); {
		case strings.ContainsAny(name[len(name)-1:], "/:@"):
			stems = append(stems, name)
		case hasVersion.MatchString(name):
			stems = append(stems, name+" ")
		default:
			stems = append(stems, name+":", name+"@")
		}
	}
	return stems
}
