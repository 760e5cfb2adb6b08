package conformance_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// dice draw evenly. rapid favours small values, and would spend a long run on them.
type dice struct{ *rand.Rand }

func newDice(stream int) dice { return dice{rand.New(rand.NewPCG(*drawSeed, uint64(stream)))} }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func oneOf[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d dice) word(words string) string { return oneOf(d, strings.Fields(words)...) }

func (d dice) flag() *bool { return oneOf(d, nil, new(true), new(false)) }

// site is where a variation applies: one container of a Pod, or if wholePod the Pod's own security context.
type site struct {
	dice
	pod       *corev1.Pod
	container *corev1.Container
	wholePod  bool
}

// setEither sets a field that the Pod's security context and the container's both have.
func setEither[T any](s site, ofPod, ofContainer *T, value T) {
	if s.wholePod {
		*ofPod = value
	} else {
		*ofContainer = value
	}
}

const (
	allCapabilities = `AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID SETPCAP SETUID SYS_CHROOT
		NET_BIND_SERVICE NET_BIND_SERVICE NET_RAW NET_ADMIN SYS_ADMIN SYS_PTRACE ALL chown CAP_CHOWN`
	allSysctls = `kernel.shm_rmid_forced net.ipv4.ip_local_port_range net.ipv4.tcp_syncookies net.ipv4.ping_group_range
		net.ipv4.ip_unprivileged_port_start net.ipv4.ip_local_reserved_ports net.ipv4.tcp_keepalive_time net.ipv4.tcp_fin_timeout
		net.ipv4.tcp_keepalive_intvl net.ipv4.tcp_keepalive_probes net.ipv4.tcp_rmem net.ipv4.tcp_wmem net.ipv4.tcp_slow_start_after_idle
		net.ipv4.tcp_notsent_lowat kernel.msgmax net/ipv4/tcp_syncookies tcp_syncookies net.core.somaxconn`
	profileTypes = "RuntimeDefault Localhost Unconfined runtimedefault"
)

// variations has, for each check, what sets its fields to values that may or may not pass.
var variations = map[string]func(site){
	"host-process": func(s site) {
		setEither(s, &s.pod.Spec.SecurityContext.WindowsOptions, &s.container.SecurityContext.WindowsOptions, &corev1.WindowsSecurityContextOptions{HostProcess: s.flag()})
	},
	"host-namespaces": func(s site) {
		*oneOf(s.dice, &s.pod.Spec.HostNetwork, &s.pod.Spec.HostPID, &s.pod.Spec.HostIPC) = s.oneIn(2)
	},
	"privileged":   func(s site) { s.container.SecurityContext.Privileged = s.flag() },
	"capabilities": varyCapabilities,
	"host-paths":   varyVolumes,
	"host-ports": func(s site) {
		s.container.Ports = append(s.container.Ports, corev1.ContainerPort{ContainerPort: 80}, corev1.ContainerPort{ContainerPort: 81, HostPort: oneOf[int32](s.dice, 0, 0, 1, 7000)})
	},
	"probe-hosts": varyProbes,
	"apparmor":    varyAppArmor,
	"selinux": func(s site) {
		setEither(s, &s.pod.Spec.SecurityContext.SELinuxOptions, &s.container.SecurityContext.SELinuxOptions, &corev1.SELinuxOptions{
			Type: oneOf(s.dice, "", "container_t", "container_init_t", "container_kvm_t", "container_engine_t", "spc_t"),
			User: oneOf(s.dice, "", "", "", "", "container_t"), Role: oneOf(s.dice, "", "", "", "", "sysadm_r"), Level: oneOf(s.dice, "", "s0"),
		})
	},
	"proc-mount": func(s site) {
		s.container.SecurityContext.ProcMount = new(oneOf(s.dice, corev1.DefaultProcMount, corev1.DefaultProcMount, corev1.UnmaskedProcMount, corev1.UnmaskedProcMount, ""))
	},
	"seccomp": func(s site) {
		profile := &corev1.SeccompProfile{Type: corev1.SeccompProfileType(s.word(profileTypes))}
		setEither(s, &s.pod.Spec.SecurityContext.SeccompProfile, &s.container.SecurityContext.SeccompProfile, oneOf(s.dice, profile, profile, profile, nil, &corev1.SeccompProfile{}))
		// The standards have ignored these since v1.19.
		if s.oneIn(4) {
			s.pod.Annotations[s.word("seccomp.security.alpha.kubernetes.io/pod container.seccomp.security.alpha.kubernetes.io/c0")] = "unconfined"
		}
	},
	"sysctls": func(s site) {
		for range 1 + s.IntN(2) {
			s.pod.Spec.SecurityContext.Sysctls = append(s.pod.Spec.SecurityContext.Sysctls, corev1.Sysctl{Name: s.word(allSysctls), Value: "1"})
		}
	},
	"privilege-escalation": func(s site) { s.container.SecurityContext.AllowPrivilegeEscalation = s.flag() },
	"run-as-non-root": func(s site) {
		setEither(s, &s.pod.Spec.SecurityContext.RunAsNonRoot, &s.container.SecurityContext.RunAsNonRoot, s.flag())
	},
	"run-as-user": func(s site) {
		setEither(s, &s.pod.Spec.SecurityContext.RunAsUser, &s.container.SecurityContext.RunAsUser, new(oneOf[int64](s.dice, 0, 0, 1, 1000)))
	},
}

func varyCapabilities(s site) {
	capabilities := &corev1.Capabilities{Drop: oneOf(s.dice, [][]corev1.Capability{{"ALL"}, {"ALL"}, {"ALL"}, {"KILL", "ALL"}, {"all"}, {"KILL"}, nil}...)}
	for range s.IntN(3) {
		capabilities.Add = append(capabilities.Add, corev1.Capability(s.word(allCapabilities)))
	}
	if s.container.SecurityContext.Capabilities = capabilities; s.oneIn(8) {
		s.container.SecurityContext.Capabilities = nil
	}
}

// varyVolumes adds a volume of any source that the API has, or of none or two.
func varyVolumes(s site) {
	volume := corev1.Volume{Name: fmt.Sprint("v", len(s.pod.Spec.Volumes))}
	sources := reflect.ValueOf(&volume.VolumeSource).Elem()
	for range oneOf(s.dice, 0, 1, 1, 1, 1, 1, 1, 2) {
		source := oneOf(s.dice, sources.Field(s.IntN(sources.NumField())), sources.FieldByName(s.word(
			"HostPath HostPath HostPath HostPath ConfigMap CSI DownwardAPI EmptyDir Ephemeral Image PersistentVolumeClaim Projected Secret")))
		source.Set(reflect.New(source.Type().Elem()))
	}
	s.pod.Spec.Volumes = append(s.pod.Spec.Volumes, volume)
	if s.oneIn(2) {
		s.container.VolumeMounts = append(s.container.VolumeMounts, corev1.VolumeMount{Name: volume.Name, MountPath: "/" + volume.Name, ReadOnly: s.oneIn(2)})
	}
}

func varyProbes(s site) {
	host := oneOf(s.dice, "", "127.0.0.1", "example.com")
	handler := oneOf(s.dice, corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Host: host}}, corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Host: host}})
	if c := s.container; s.IntN(5) < 3 {
		*oneOf(s.dice, &c.LivenessProbe, &c.ReadinessProbe, &c.StartupProbe) = &corev1.Probe{ProbeHandler: handler}
	} else {
		c.Lifecycle = &corev1.Lifecycle{}
		*oneOf(s.dice, &c.Lifecycle.PostStart, &c.Lifecycle.PreStop) = &corev1.LifecycleHandler{HTTPGet: handler.HTTPGet, TCPSocket: handler.TCPSocket}
	}
}

func varyAppArmor(s site) {
	if s.oneIn(2) {
		profile := &corev1.AppArmorProfile{Type: corev1.AppArmorProfileType(oneOf(s.dice, s.word(profileTypes), s.word(profileTypes), ""))}
		setEither(s, &s.pod.Spec.SecurityContext.AppArmorProfile, &s.container.SecurityContext.AppArmorProfile, profile)
		return
	}
	key := oneOf(s.dice, "", "", "", "x.") + corev1.DeprecatedAppArmorBetaContainerAnnotationKeyPrefix + oneOf(s.dice, s.container.Name, s.container.Name, "other", "")
	s.pod.Annotations[key] = oneOf(s.dice, "", "runtime/default", "localhost/game", "localhost/", "localhost", "unconfined", "runtime/default2", "\n", "runtime/default\n")
}

var variationNames = slices.Sorted(maps.Keys(variations))

// drawSecurityPod starts from a Pod that `restricted` admits, and varies the fields of a few checks, which it names.
func drawSecurityPod(d dice) (pod *corev1.Pod, varied []string) {
	pod = &corev1.Pod{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: metav1.ObjectMeta{Name: "game", Namespace: "team", Annotations: map[string]string{}},
		Spec: corev1.PodSpec{
			SecurityContext: &corev1.PodSecurityContext{},
			HostUsers:       oneOf(d, nil, nil, new(true), new(false)),
			OS:              oneOf(d, nil, nil, nil, &corev1.PodOS{Name: corev1.Linux}, &corev1.PodOS{Name: corev1.Windows}),
		},
	}
	containers := make([]corev1.Container, oneOf(d, 1, 1, 2, 2, 3))
	nonRootInPod, seccompInPod := d.oneIn(2), d.oneIn(2)
	for i := range containers {
		context := &corev1.SecurityContext{AllowPrivilegeEscalation: new(false), Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}}}
		containers[i] = corev1.Container{Name: fmt.Sprint("c", i), Image: "example.com/game:1", SecurityContext: context}
		setEither(site{wholePod: nonRootInPod}, &pod.Spec.SecurityContext.RunAsNonRoot, &context.RunAsNonRoot, new(true))
		setEither(site{wholePod: seccompInPod}, &pod.Spec.SecurityContext.SeccompProfile, &context.SeccompProfile, &corev1.SeccompProfile{Type: "RuntimeDefault"})
	}
	for range oneOf(d, 1, 1, 2, 3, 5) {
		name := oneOf(d, variationNames...)
		varied = append(varied, name)
		// Twice, so that the Pod's word meets a container's.
		for range oneOf(d, 1, 1, 2) {
			variations[name](site{d, pod, &containers[d.IntN(len(containers))], d.oneIn(2)})
		}
	}
	if d.oneIn(20) {
		pod.Spec.SecurityContext = nil
	}
	for i, c := range containers {
		if d.oneIn(25) {
			c.SecurityContext = nil
		}
		switch {
		case i == 0 || d.oneIn(3):
			pod.Spec.Containers = append(pod.Spec.Containers, c)
		case d.oneIn(2):
			pod.Spec.InitContainers = append(pod.Spec.InitContainers, c)
		default:
			pod.Spec.EphemeralContainers = append(pod.Spec.EphemeralContainers, corev1.EphemeralContainer{EphemeralContainerCommon: corev1.EphemeralContainerCommon(c)})
		}
	}
	return pod, varied
}

// varyCgroups may set the two fields that our release of k8s.io/api lacks, in one container.
func varyCgroups(t *testing.T, d dice, pod map[string]any) (varied []string) {
	list, _ := pod["spec"].(map[string]any)[d.word("containers containers initContainers ephemeralContainers")].([]any)
	if len(list) == 0 || !d.oneIn(5) {
		return nil
	}
	container := oneOf(d, list...).(map[string]any)
	if d.oneIn(2) {
		container["hostCgroupNamespace"] = d.oneIn(2)
		return []string{"host-namespaces"}
	}
	options := oneOf(d, map[string]any{}, map[string]any{"mountMode": d.word("ReadOnly ReadOnly Writable Writable readonly")}, map[string]any{"mountMode": "Writable"})
	require.NoError(t, unstructured.SetNestedField(container, options, "securityContext", "cgroupOptions"))
	return []string{"cgroup-options"}
}
