package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/reg"
)

func init() { families["lanewise"] = emitLanewise }

// emitLanewise writes the formulas whose portable twins are in lanewise_*.go.
func emitLanewise(t target) {
	if t.size != 4 {
		return
	}
	emitLanes(t, "lstmForward", "gates, bias, before, cell, hidden", "", (*laneWriter).lstmForward)
	emitLanes(t, "lstmBackward", "gates, dBias, dCell, before, cell, dHidden", "", (*laneWriter).lstmBackward)
	emitLanes(t, "adam", "parameters, gradient, mean, square", "keepMean, takeMean, keepSquare, takeSquare, rate, epsilon", (*laneWriter).adam)
	emitLanes(t, "addGaussians", "sums, x", "scale, shift, peak0, peak1, peak2, peak3", (*laneWriter).addGaussians)
	emitLanes(t, "shortenRays", "lengths, x, y", "acrossX, acrossY, low, high, slopeX, slopeY, x0, y0, missScale", (*laneWriter).shortenRays)

	transfer := func(name string, f func(*laneWriter, reg.VecVirtual) reg.VecVirtual) {
		emitLanes(t, name, "x", "bias, slope", func(w *laneWriter) { w.store("x", f(w, w.add(w.load("x"), w.scalars["bias"]))) })
	}
	transfer("transferLeaky", func(w *laneWriter, x reg.VecVirtual) reg.VecVirtual {
		return w.fma(w.scalars["slope"], w.atMost(x, 0), w.atLeast(x, 0))
	})
	transfer("transferELU", func(w *laneWriter, x reg.VecVirtual) reg.VecVirtual {
		return w.add(w.expm1(w.atMost(x, 0), 1), w.atLeast(x, 0))
	})
	transfer("transferSiLU", func(w *laneWriter, x reg.VecVirtual) reg.VecVirtual { return w.mul(x, w.sigmoid(x)) })
	transfer("transferSigmoid", (*laneWriter).sigmoid)
	transfer("transferTanh", (*laneWriter).tanh)
}

// The runs of an LSTM's gates.
const (
	inputGate = iota
	forgetGate
	candidateGate
	outputGate
)

func (w *laneWriter) lstmForward() {
	var gates [4]reg.VecVirtual
	for k := range gates {
		squash := w.sigmoid
		if k == candidateGate {
			squash = w.tanh
		}
		gates[k] = squash(w.add(w.loadRun("gates", k), w.loadRun("bias", k)))
	}
	cell := w.fma(gates[forgetGate], w.load("before"), w.mul(gates[inputGate], gates[candidateGate]))
	for k, gate := range gates {
		w.storeRun("gates", k, gate)
	}
	w.store("cell", cell)
	w.store("hidden", w.mul(gates[outputGate], w.tanh(cell)))
}

func (w *laneWriter) lstmBackward() {
	squashed := w.tanh(w.load("cell"))
	dHidden := w.load("dHidden")
	input, forget := w.loadRun("gates", inputGate), w.loadRun("gates", forgetGate)
	candidate, output := w.loadRun("gates", candidateGate), w.loadRun("gates", outputGate)
	tanhSlope := func(y reg.VecVirtual) reg.VecVirtual { return w.fnma(y, y, w.constant(1)) }
	sigmoidSlope := func(y reg.VecVirtual) reg.VecVirtual { return w.mul(y, w.sub(w.constant(1), y)) }
	dCell := w.fma(w.mul(dHidden, output), tanhSlope(squashed), w.load("dCell"))

	emit := func(gate int, gradient, factor, slope reg.VecVirtual) {
		d := w.mul(w.mul(gradient, factor), slope)
		w.storeRun("gates", gate, d)
		w.storeRun("dBias", gate, w.add(w.loadRun("dBias", gate), d))
	}
	emit(outputGate, dHidden, squashed, sigmoidSlope(output))
	emit(inputGate, dCell, candidate, sigmoidSlope(input))
	emit(forgetGate, dCell, w.load("before"), sigmoidSlope(forget))
	emit(candidateGate, dCell, input, tanhSlope(candidate))
	w.store("dCell", w.mul(dCell, forget))
}

func (w *laneWriter) adam() {
	s, gradient := w.scalars, w.load("gradient")
	mean := w.fma(s["keepMean"], w.load("mean"), w.mul(s["takeMean"], gradient))
	square := w.fma(s["keepSquare"], w.load("square"), w.mul(w.mul(s["takeSquare"], gradient), gradient))
	parameters := w.fnma(s["rate"], w.div(mean, w.add(w.sqrt(square), s["epsilon"])), w.load("parameters"))
	w.store("mean", mean)
	w.store("square", square)
	w.store("parameters", parameters)
}

func (w *laneWriter) addGaussians() {
	scale := w.argument("scale")
	var exponents [4]reg.VecVirtual
	for run := range exponents {
		z := w.fma(w.loadRun("x", run), scale, w.argument("shift"))
		// The floor keeps the sums clear of denormal numbers, which are slow.
		exponents[run] = w.atLeast(w.fnma(z, z, w.argument(fmt.Sprint("peak", run))), -100)
	}
	splits := w.splitExp2(exponents[:]...)
	sums := w.load("sums")
	for _, s := range splits {
		sums = w.fma(s.power, w.mantissa(s), sums)
	}
	w.store("sums", sums)
}

func (w *laneWriter) shortenRays() {
	s, x, y := w.scalars, w.load("x"), w.load("y")
	larger := func(a, b reg.VecVirtual) reg.VecVirtual { return w.binary(build.VMAXPS, a, b) }
	across := w.fma(s["acrossX"], x, w.mul(s["acrossY"], y))
	length := w.fma(s["slopeX"], w.sub(x, s["x0"]), w.mul(s["slopeY"], w.sub(y, s["y0"])))
	miss := larger(larger(w.sub(s["low"], across), w.sub(across, s["high"])), w.sub(w.constant(0), length))
	w.store("lengths", w.binary(build.VMINPS, w.load("lengths"), larger(length, w.mul(miss, s["missScale"]))))
}
