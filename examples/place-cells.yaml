# The place cells of "Functional Connectome: Approximating Brain Networks with Artificial Neural Networks", at full size.
# Every value is the default, and so are the ten environments. Lengths are in millimetres.
kind: place-cells
seed: 1
arena: {width: 3200, height: 3200, grid: 200}
boundary_cells: {count: 100, radial_width: 366, angular_width: 0.2, rays: 360}
place_cells: {count: 10, inputs: 15, gain: 10000, threshold: 0.8}
positions: {training: 10000, validation: 1000, test: 1000}
surrogate: {width: [2, 4, 8, 16, 32, 64, 128, 256], depth: [1, 2, 3, 4, 5, 6, 7, 8], epochs: 1000, batch: 200, rate: 0.001}
search: {examples: 1000, epochs: 50, repeats: 30}
trajectory: {environment: 10, motion: drift, duration: 120, step: 0.1}
hit_distance: 320
