// Package job separates what is computed from where.
//
// A job is a deterministic function of its spec. It hands batches of tasks to a [Runner] and reduces what comes back,
// in a fixed order. A task is a message that names its inputs by digest and carries its seed, so its own [Digest] names
// its result. Retry, resume and reuse all follow: after a crash the job runs again and finds most of its tasks done.
//
// Each package below this one defines its kinds with [DefineJob] and [DefineTask], as package-level variables.
package job
