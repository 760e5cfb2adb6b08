# The last release's cases that end otherwise on today's shipped policies. docs/upgrading.md tells users of each kind.

# An old violator's Pod template changes, and still violates.
"priority-class: an old violator [Deployment]: gets a new image": allow to deny
"single-writer-claims: an old violator gets a new image [Deployment]": allow to deny
"tenant-quota: old violators / can shrink but not grow [BatchSandbox]: smaller but still too large": allow to deny
"tenant-quota: old violators / can shrink but not grow [Deployment]: smaller but still too large": allow to deny
"tenant-quota: old violators / can shrink but not grow [ReplicaSet]: smaller but still too large": allow to deny
"tenant-quota: old violators / can shrink but not grow [ReplicationController]: smaller but still too large": allow to deny
"tenant-quota: old violators / can shrink but not grow [StatefulSet]: smaller but still too large": allow to deny
"topology-spread: an old violator [Deployment]: gets a new image": allow to deny
"worker-bounds: old violators / are mended one value at a time [Deployment]": allow to deny
"worker-bounds: old violators / get a new image [Deployment]": allow to deny
"worker-bounds: old violators / get a new image past that [Deployment]": allow to deny
"worker-bounds: old violators / have a quantity spelt another way [BatchSandbox]": allow to deny
"worker-bounds: old violators / have a quantity spelt another way [Deployment]": allow to deny
"worker-bounds: old violators / have the largest exact one spelt another way [BatchSandbox]": allow to deny
"worker-bounds: the whole Pod's request / an old violator [Deployment]: gets a new image": allow to deny
"worker-placement: old violators / are mended one value at a time [Deployment]": allow to deny
"worker-placement: old violators / may add an allowed toleration [Deployment]": allow to deny

# Such a refusal names all that is wrong with the template, and not only what the change made worse.
"tenant-quota: old violators / are told which of two was raised [Deployment]": deny to deny
"worker-bounds: old violators / cannot go from 10Gi to 100Gi [CronJob]": deny to deny
"worker-bounds: old violators / cannot go from 10Gi to 100Gi [DaemonSet]": deny to deny
"worker-bounds: old violators / cannot go from 10Gi to 100Gi [Deployment]": deny to deny
"worker-bounds: old violators / cannot go from 10Gi to 100Gi [Job]": deny to deny
"worker-bounds: old violators / cannot go from 10Gi to 100Gi [ReplicaSet]": deny to deny
"worker-bounds: old violators / cannot go from 10Gi to 100Gi [ReplicationController]": deny to deny
"worker-bounds: old violators / cannot go from 10Gi to 100Gi [StatefulSet]": deny to deny
"worker-bounds: old violators / cannot move a request further out [Deployment]": deny to deny
"worker-placement: old violators / cannot move to a third pool [Deployment]": deny to deny
"worker-placement: old violators / cannot pick another node [Deployment]": deny to deny
"worker-placement: old violators / cannot tolerate more [Deployment]": deny to deny
