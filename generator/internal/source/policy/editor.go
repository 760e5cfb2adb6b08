package policy

import (
	"github.com/lockstep/lockstep/internal/chartmeta"
	"github.com/lockstep/lockstep/internal/feature"
	"github.com/lockstep/lockstep/internal/filetree"
	"github.com/lockstep/lockstep/internal/yamlfile"
)

// policyFile and parameterFile give a type to the mappings that the reader takes as nodes, to keep the author's order.
type (
	policyFile struct {
		policySource
		Parameters map[string]parameterFile `yaml:"parameters"`
	}
	parameterFile struct {
		Schema
		Properties map[string]parameterFile `yaml:"properties"`
	}
)

// EditorSchema is the JSON Schema of a policy.yaml. Its keys are the reader's own, so it cannot fall behind.
func EditorSchema() ([]byte, error) {
	operations := []string{"CREATE", "UPDATE", "DELETE", "CONNECT", "*"}
	effects := []string{chartmeta.Tightens, chartmeta.Loosens, chartmeta.Both}
	keys := map[string]yamlfile.Key{
		"policyFile.kinds": {
			Description: "The kinds that the policy judges. workloads means Pods and the kinds that make them.",
			Choices:     words(Workloads, ScalableWorkloads, FromRule, WorkloadsOrFromRule),
		},
		"operations":    {Description: "The operations to judge. The default is CREATE and UPDATE.", Choices: operations},
		"podOperations": {Description: "The operations to judge on Pods, if those differ.", Choices: operations},
		"Feature.name":  {Description: "A feature that the cluster must have.", Choices: feature.Names()},
		"type": {
			Description: "The type of the parameter's value.",
			Choices:     words(String, LabelKey, LabelValue, Quantity, Integer, Boolean, Array, Resources, Map, PortRange, Ratios, Patterns, Object),
		},
		"more":  {Description: "What a higher value, true, or a further entry does to the rule.", Choices: effects},
		"key":   {Description: "What a further key of the mapping does to the rule.", Choices: effects},
		"empty": {Description: "What the list means while it is empty.", Choices: []string{chartmeta.AllowsAny, chartmeta.Both}},
		"as":    {Description: "How to compare the texts.", Choices: []string{chartmeta.AsImages, chartmeta.AsPaths, chartmeta.AsDomains, chartmeta.AsDuration}},
	}
	for name, description := range map[string]string{
		"description":       "What this is, in a sentence for the policy's page.",
		"documentation":     "Markdown for the policy's page.",
		"matchConstraints":  "Other resources to judge, as in a ValidatingAdmissionPolicy.",
		"matchConditions":   "CEL that must be true for the policy to judge a request. It cannot use variables.",
		"features":          "The features that the policy needs from a cluster.",
		"parameters":        "What a rule sets under params, by name. CEL reads each as params.NAME.",
		"ascending":         "Chains of parameters whose values must not descend.",
		"direction":         "What a change of this parameter does to a rule, for lockstep diff.",
		"directions":        "What a change of the namespace's quota or container defaults does to a rule, for lockstep diff.",
		"variables":         "Named CEL expressions. CEL reads each as variables.NAME.",
		"functions":         "Named CEL expressions that take params.",
		"validations":       "The tests that a request must pass.",
		"id":                "The name by which cases and exceptions know the validation.",
		"expression":        "CEL. A validation's is true if the request passes.",
		"message":           "What to fix, as plain text.",
		"messageExpression": "What to fix, as CEL that gives a string.",
		"when":              "A parameter. While that is empty or false, this entry is left out.",
		"forEach":           "Loops, the outermost first, as a mapping from names to CEL lists. The expression must hold in each round.",
		"let":               "Names for values inside the loops.",
		"container":         "CEL for the name of the container that a round judges, so that exceptions can name containers.",
		"field":             "CEL for the path of what is wrong, from which lockstep check finds the line.",
		"judges":            "CEL for the value that an update must leave unchanged to pass without being judged.",
		"refuseRestarts":    "false lets an existing violator restart and grow.",
		"shortcut":          "This key is refused. Delete it.",
		"required":          "true if every rule must set the parameter.",
		"default":           "The value where a rule sets none.",
		"addedLater":        "true if installed Constraints may lack the parameter. They then get the default.",
		"formerDefault":     "The default for installed Constraints that lack the parameter.",
		"defaultWhen":       "An earlier parameter. While that is empty, this one's default of true is false.",
	} {
		keys[name] = yamlfile.Key{Description: description}
	}
	return yamlfile.Schema[policyFile](filetree.Marker, keys)
}

func words[Word ~string](all ...Word) (texts []string) {
	for _, word := range all {
		texts = append(texts, string(word))
	}
	return texts
}
