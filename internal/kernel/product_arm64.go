package kernel

// Every arm64 processor has NEON, and Go fuses the portable twin's products there. The tiles give the twin's very bits,
// so they need no level of their own.
var productAt = [AVX512 + 1][2]*productKernels{Portable: neonProduct}
