package generator

import (
	"io/fs"

	"github.com/lockstep/lockstep/generator/internal/source/policy"
	"github.com/lockstep/lockstep/policies"
)

// LoadFS is Load for policies that are in no folder on disk. name stands for the folder in messages.
func LoadFS(name string, own fs.FS) (*Set, error) {
	loaded, err := policy.Load(policy.Root{FS: policies.FS(), Name: embedded, Shipped: true, Compiled: true}, policy.Root{FS: own, Name: name})
	if err != nil {
		return nil, err
	}
	return &Set{policies: loaded}, nil
}

// PolicySchema gives the JSON Schema of a policy.yaml, for editors.
func PolicySchema() ([]byte, error) { return policy.EditorSchema() }
