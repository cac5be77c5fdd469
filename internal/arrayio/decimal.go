package arrayio

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
	"sync"
)

// scanDecimal covers the exponents of ten from -exponentReach up to exponentReach.
const exponentReach = 64

// A powerOfTen is mantissa * 2^(exponent-64), rounded down, with the mantissa's top bit set.
type powerOfTen struct {
	mantissa uint64
	exponent int
}

type powerTable [2 * exponentReach]powerOfTen

var powersOfTen = sync.OnceValue(func() *powerTable {
	table := new(powerTable)
	for i := range table {
		e := i - exponentReach
		exact := new(big.Float).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(e, -e))), nil))
		x := new(big.Float).SetPrec(64).SetMode(big.ToZero)
		if e < 0 {
			x.Quo(big.NewFloat(1), exact)
		} else {
			x.Set(exact)
		}
		table[i].exponent = x.MantExp(x)
		table[i].mantissa, _ = x.SetMantExp(x, 64).Uint64()
	}
	return table
})

// tens is as long as a power of two, so that a mask spares the check of its bounds.
var tens = [32]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19}

// leadingNumber returns the value and the count of the digits that start eight bytes of text.
func leadingNumber(word uint64) (value uint64, count int) {
	word ^= 0x3030303030303030
	count = bits.TrailingZeros64((word+0x7676767676767676|word)&0x8080808080808080) >> 3
	word <<= uint(64 - 8*count)
	// Neighbours merge three times: into pairs, fours and eight.
	word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return word * (10000<<32 + 1) >> 32, count
}

// decimalReach is the most bytes that scanDecimal looks at.
const decimalReach = 64

// scanDecimal reads the number that starts text, with mark as its decimal point, and returns the float64 nearest to it and
// its length. It is several times quicker than strconv, and leaves anything unusual to it by returning the length 0.
func scanDecimal(text *[decimalReach]byte, mark byte, powers *powerTable) (float64, int) {
	var sign uint64
	if text[0] == '-' {
		sign = 1
	}
	// Where the next number starts hangs on this one's length. Each common length therefore has a branch that adds a
	// constant, which lets the processor run ahead.
	at, exponent := int(sign), 0
	mantissa := uint64(text[at] - '0')
	switch {
	case mantissa > 9:
		return 0, 0
	case text[at+1] == mark:
		at++
	default:
		var digits int
		mantissa, digits = leadingNumber(binary.LittleEndian.Uint64(text[at:]))
		at += digits
	}
	if text[at&15] == mark {
		fraction := text[at&15+1:][:24]
		first, count := leadingNumber(binary.LittleEndian.Uint64(fraction))
		if count < 8 {
			mantissa = mantissa*tens[count&7] + first
		} else {
			second, secondCount := leadingNumber(binary.LittleEndian.Uint64(fraction[8:]))
			third, thirdCount := leadingNumber(binary.LittleEndian.Uint64(fraction[16:]) & -uint64(secondCount>>3))
			if mantissa, count = mantissa*1e8+first, 8+secondCount+thirdCount; mantissa >= tens[(19+8-count)&31] {
				return 0, 0
			}
			mantissa = (mantissa*tens[secondCount&15]+second)*tens[thirdCount&15] + third
		}
		at, exponent = at+1+count, -count
	}
	if text[at&63]|0x20 == 'e' {
		negative := text[at+1] == '-'
		if at++; negative || text[at] == '+' {
			at++
		}
		written, count := leadingNumber(binary.LittleEndian.Uint64(text[at:]))
		if count == 0 {
			return 0, 0
		}
		if at += count; negative {
			exponent -= int(written)
		} else {
			exponent += int(written)
		}
	}
	if mantissa == 0 {
		return math.Float64frombits(sign << 63), at
	}
	if uint(exponent+exponentReach) >= uint(len(powers)) {
		return 0, 0
	}
	// Eisel and Lemire's method. The product's upper word is less than 2 short of the truth, which settles the rounding
	// to 53 bits unless the 11 bits below them are close to a half.
	power, shift := powers[exponent+exponentReach], bits.LeadingZeros64(mantissa)
	product, _ := bits.Mul64(mantissa<<(shift&63), power.mantissa)
	short := int(^product >> 63)
	product <<= short & 1
	if product&0x7ff-0x3fc <= 4 {
		return 0, 0
	}
	// The leading bit of the rounded mantissa adds one to the exponent's field, or two if rounding carried.
	field := uint64(power.exponent - shift - short + 63 + 1022)
	return math.Float64frombits(sign<<63 | (field<<52 + (product>>10+1)>>1)), at
}
