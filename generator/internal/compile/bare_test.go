package compile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	authenticationv1 "k8s.io/api/authentication/v1"

	"github.com/lockstep/lockstep/internal/engine"
)

func verdict(t *testing.T, e engine.Engine, request engine.Request) string {
	t.Helper()
	violations, err := e.Review(t.Context(), request)
	require.NoError(t, err)
	switch {
	case len(violations) == 0:
		return "admit"
	case violations[0].Errored:
		return "error"
	}
	return "deny"
}

func TestABareObjectGetsOnlyTheFindingsThatEveryRequestWould(t *testing.T) {
	const guest, isX = "request.userInfo.username == 'guest'", "object.metadata.name == 'x'"
	validation := func(expression string) string { return fmt.Sprintf("validations: [{expression: %q}]", expression) }
	condition := func(expression string) string {
		return fmt.Sprintf("matchConditions: [{name: c, expression: %q}], %s", expression, never)
	}
	// The verdicts on the Pod x: by a guest, by an admin, and bare.
	for spec, want := range map[string]string{
		validation("request.userInfo.username != 'guest'"):                                       "deny admit admit",
		validation("request.?userInfo.?username.orValue('') == 'admin'"):                         "deny admit admit",
		validation("has(request.userInfo.groups) && 'admins' in request.userInfo.groups"):        "deny admit admit",
		validation("request.userInfo.groups.exists(g, g == 'admins') || !(" + isX + ")"):         "deny admit admit",
		validation("[request].all(r, r.userInfo.username != 'guest')"):                           "deny admit admit",
		validation("!(" + guest + ") && !(" + isX + ")"):                                         "deny deny deny",
		validation("!(" + guest + " || " + isX + ")"):                                            "deny deny deny",
		validation("!(" + guest + " && " + isX + ")"):                                            "deny admit admit",
		validation(isX + " ? false : " + guest):                                                  "deny deny deny",
		validation(guest + " ? false : " + isX):                                                  "deny admit admit",
		validation("request.userInfo.username != '' && object.missing == 1"):                     "error error error",
		validation("[{'userInfo': 1}].all(request, request.userInfo == 2)"):                      "deny deny deny",
		validation("request.resource.resource == 'pods' && request.requestResource.group == ''"): "admit admit admit",
		validation("request.options.kind == 'CreateOptions'"):                                    "admit admit admit",
		condition(guest): "deny admit admit",
		condition("!('admins' in request.userInfo.groups)"): "deny admit admit",
		condition(guest + " || " + isX):                     "deny deny deny",
		`variables: [{name: who, expression: request.userInfo}, {name: login, expression: variables.who.username}], ` +
			validation("variables.login == 'admin'"): "deny admit admit",
		`validations: [{expression: "!(` + guest + `)"}, {expression: "false", messageExpression: request.userInfo.username}]`: "deny deny deny",
	} {
		server, webhook, audit := engines(t, policyYAML(anyPod, spec)+bindingYAML("b", "validationActions: [Deny]"))
		for _, e := range []engine.Engine{server, webhook} {
			var got []string
			for _, user := range []string{"guest", "admin"} {
				request := requests()["pod"]
				request.User = authenticationv1.UserInfo{Username: user, Groups: []string{user + "s"}}
				got = append(got, verdict(t, e, request))
			}
			assert.Equal(t, want, strings.Join(append(got, verdict(t, audit, requests()["pod"])), " "), "%T: %s", e, spec)
		}
	}
}

// gator gives no Namespace, which the engines here do only for an object that names none.
func TestABareObjectNeedsNoNamespaceObject(t *testing.T) {
	_, _, audit := engines(t, policyYAML(anyPod, `validations: [{expression: "namespaceObject.metadata.name == 'b'"}]`))
	assert.Equal(t, "admit", verdict(t, audit, engine.Request{Object: object("v1", "Pod", "", "x", nil)}))
	assert.Equal(t, "deny", verdict(t, audit, requests()["pod"]))
}
