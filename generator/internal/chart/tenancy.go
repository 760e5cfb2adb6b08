package chart

import "github.com/lockstep/lockstep/generator/internal/source/policy"

func syncSchema() *schema {
	return record("What gives a namespace in a tier by pattern or label its objects.", map[string]*schema{
		"external":         {Type: one("boolean"), Description: "true says that you run `lockstep sync`, so the rules count on the tier's containerDefaults."},
		"image":            text(`[-A-Za-z0-9._/:@\[\]]*`, 0, "write an image of lockstep, such as example.com/lockstep:0.3"),
		"namespace":        namespace(),
		"replicas":         {Type: one("integer"), Minimum: "0", Maximum: "100"},
		"resources":        record("", map[string]*schema{"requests": ref("resources"), "limits": ref("resources")}),
		"nodeSelector":     labels(""),
		"tolerations":      listOf("", &schema{Type: one("object")}),
		"imagePullSecrets": listOf("", record("", map[string]*schema{"name": text(dnsName, 253, "write the name of a Secret in sync.namespace")})),
	})
}

func budgetSchema() *schema {
	return record("", map[string]*schema{
		"namespaces": listOf("The namespaces that share the budget.", namespacePattern()),
		"quota":      ref("quota"),
	})
}

// networkPolicySchema has every key of a NetworkPolicy's spec, because a misspelt one would open the policy to all traffic.
func networkPolicySchema() *schema {
	requirement := record("", map[string]*schema{
		"key":      labelKey(),
		"operator": choice("", "In", "NotIn", "Exists", "DoesNotExist"),
		"values":   listOf("", ref(string(policy.LabelValue))),
	})
	requirement.Required = []string{"key", "operator"}
	selector := record("", map[string]*schema{"matchLabels": labels(""), "matchExpressions": listOf("", requirement)})
	cidr := func() *schema {
		return text(`([0-9]{1,3}\.){3}[0-9]{1,3}/[0-9]{1,2}|[0-9a-fA-F.]*:[0-9a-fA-F:.]+/[0-9]{1,3}`, 0, "write a range of addresses, such as 10.0.0.0/8")
	}
	peers := listOf("", record("", map[string]*schema{
		"podSelector": selector, "namespaceSelector": selector,
		"ipBlock": record("", map[string]*schema{"cidr": cidr(), "except": listOf("", cidr())}),
	}))
	port := text(`([0-9]+-?)*[a-z](-?[a-z0-9])*`, 15, "write a port's number without quotes, or its name")
	port.Type, port.Minimum, port.Maximum = typeNames{"string", "integer"}, "1", "65535"
	ports := listOf("", record("", map[string]*schema{
		"protocol": choice("", "TCP", "UDP", "SCTP"),
		"port":     port,
		"endPort":  {Type: one("integer"), Minimum: "1", Maximum: "65535"},
	}))
	return record("A NetworkPolicy's spec.", map[string]*schema{
		"podSelector": selector,
		"policyTypes": listOf("", choice("", "Ingress", "Egress")),
		"ingress":     listOf("", record("", map[string]*schema{"from": peers, "ports": ports})),
		"egress":      listOf("", record("", map[string]*schema{"to": peers, "ports": ports})),
	})
}
