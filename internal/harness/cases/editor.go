package cases

import (
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/filetree"
	"github.com/lockstep/lockstep/internal/yamlfile"
)

// EditorSchema is the JSON Schema of a file of cases, given the address of that of the values. Its keys are the reader's own.
func EditorSchema(valuesSchema string) ([]byte, error) {
	actions := []string{engine.Deny, engine.Warn, engine.Audit}
	keys := map[string]yamlfile.Key{
		"values": {Description: "The values that the cases run with. A case's are merged over the file's.", Ref: valuesSchema},
		"expect": {Description: "The verdict that both engines must give.", Choices: append([]string{Allow}, actions...)},
		"action": {Description: "The action of this violation, if it differs from the verdict.", Choices: actions},
		"operation": {
			Description: "By default the first step is a CREATE, and each later one an UPDATE.",
			Choices:     []string{string(engine.Create), string(engine.Update), string(engine.Delete), audit, manifest},
		},
		"webhook": {Description: "widened acknowledges that Gatekeeper's stock webhook is not sent this request.", Choices: []string{"widened"}},
	}
	for name, description := range map[string]string{
		"objects":           "The objects that cases start from, by name.",
		"paths":             "Names for long paths. A case writes each as $NAME.",
		"kinds":             "The custom kinds that the objects have.",
		"namespaces":        "The labels of each namespace.",
		"setup":             "Other objects that a cluster needs first.",
		"features":          "The features that the cases need from a cluster.",
		"cases":             "Cases, each of which follows one object. A case that has cases is a group.",
		"equivalentMutants": "The mutants that no request can tell from the policy.",
		"name":              "A name that is unique in its group.",
		"from":              "The object to start from, or its name. The default is the first of objects.",
		"namespace":         "The object's namespace.",
		"workloads":         "Tries a Pod as each of these: all, controllers, replicated, or a list of kinds.",
		"old":               "The object is already stored, with these changes, and no rule judged it.",
		"steps":             "Several requests for the same object, in order.",
		"since":             "The first release of Kubernetes whose API server can run the case.",
		"offline":           "Why a real API server cannot run the case.",
		"set":               "Values to set, by their paths in the object.",
		"unset":             "The paths of values to remove.",
		"subresource":       "The subresource that the request is for, such as scale or resize.",
		"user":              "Who sends the request.",
		"groups":            "The groups of that user.",
		"now":               "The time of the request.",
		"violations":        "Every violation that the request must have.",
		"validation":        "The ID of the validation that fails.",
		"message":           "The whole message of the violation.",
		"serverMessage":     "The message from a real API server, if that differs.",
		"error":             "true if the validation fails to evaluate.",
	} {
		keys[name] = yamlfile.Key{Description: description}
	}
	return yamlfile.Schema[suiteSpec](filetree.Marker, keys)
}
