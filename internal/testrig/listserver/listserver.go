// Package listserver serves fixed objects as an API server lists them, for tests of the commands that only read.
package listserver

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// Start serves the objects' kinds until stop, and writes a kubeconfig for it whose context is "test". It refuses to list the
// forbidden resources.
func Start(kubeconfig string, objects []*unstructured.Unstructured, forbidden ...string) (stop func(), err error) {
	byKind := map[schema.GroupVersionKind][]*unstructured.Unstructured{}
	for _, object := range objects {
		byKind[object.GroupVersionKind()] = append(byKind[object.GroupVersionKind()], object)
	}
	mux := http.NewServeMux()
	served := map[schema.GroupVersion][]metav1.APIResource{}
	for kind, all := range byKind {
		plural, _ := meta.UnsafeGuessKindToResource(kind)
		served[kind.GroupVersion()] = append(served[kind.GroupVersion()],
			metav1.APIResource{Name: plural.Resource, Kind: kind.Kind, Namespaced: all[0].GetNamespace() != "", Verbs: []string{"get", "list"}})
		handler := list(kind, all)
		if slices.Contains(forbidden, plural.Resource) {
			handler = answer(http.StatusForbidden, apierrors.NewForbidden(plural.GroupResource(), "", nil).Status())
		}
		mux.Handle("GET "+root(kind.GroupVersion())+"/"+plural.Resource, handler)
		mux.Handle("GET "+root(kind.GroupVersion())+"/namespaces/{namespace}/"+plural.Resource, handler)
		if kind.Kind == "Namespace" {
			for _, namespace := range all {
				mux.Handle("GET /api/v1/namespaces/"+namespace.GetName(), answer(http.StatusOK, namespace))
			}
		}
	}
	var groups metav1.APIGroupList
	for gv, resources := range served {
		mux.Handle("GET "+root(gv), answer(http.StatusOK, metav1.APIResourceList{GroupVersion: gv.String(), APIResources: resources}))
		if only := (metav1.GroupVersionForDiscovery{GroupVersion: gv.String(), Version: gv.Version}); gv.Group != "" {
			groups.Groups = append(groups.Groups, metav1.APIGroup{Name: gv.Group, Versions: []metav1.GroupVersionForDiscovery{only}, PreferredVersion: only})
		}
	}
	mux.Handle("GET /apis", answer(http.StatusOK, groups))
	mux.Handle("GET /api", answer(http.StatusOK, metav1.APIVersions{Versions: []string{"v1"}}))
	mux.Handle("GET /version", answer(http.StatusOK, version.Info{Major: "1", Minor: "34", GitVersion: "v1.34.0"}))

	server := httptest.NewServer(mux)
	return server.Close, clientcmd.WriteToFile(clientcmdapi.Config{
		CurrentContext: "test",
		Clusters:       map[string]*clientcmdapi.Cluster{"test": {Server: server.URL}},
		Contexts:       map[string]*clientcmdapi.Context{"test": {Cluster: "test"}},
	}, kubeconfig)
}

func root(gv schema.GroupVersion) string {
	return strings.Replace("/apis/"+gv.String(), "/apis/v1", "/api/v1", 1)
}

func answer[T any](code int, body T) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(code)
		_ = json.NewEncoder(w).Encode(body) // the client reports what it did not get
	}
}

func list(kind schema.GroupVersionKind, all []*unstructured.Unstructured) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		// What is no number counts as left out.
		start, _ := strconv.Atoi(r.FormValue("continue"))
		limit, _ := strconv.Atoi(r.FormValue("limit"))
		page := &unstructured.UnstructuredList{}
		page.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
		for i := start; i < len(all); i++ {
			if limit > 0 && len(page.Items) == limit {
				page.SetContinue(strconv.Itoa(i))
				break
			}
			if namespace := r.PathValue("namespace"); namespace == "" || namespace == all[i].GetNamespace() {
				page.Items = append(page.Items, *all[i])
			}
		}
		answer(http.StatusOK, page)(w, r)
	}
}
