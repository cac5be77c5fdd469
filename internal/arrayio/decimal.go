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

var digitScales = [16]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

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
	at := int(sign)
	mantissa, digits := leadingNumber(binary.LittleEndian.Uint64(text[at:]))
	if digits == 0 {
		return 0, 0
	}
	at += digits
	exponent := 0
	if text[at&15] == mark {
		at++
		for range 3 {
			part, count := leadingNumber(binary.LittleEndian.Uint64(text[at&31:]))
			if digits += count; digits > 19 && mantissa >= 1e19/digitScales[count&15] {
				return 0, 0
			}
			mantissa = mantissa*digitScales[count&15] + part
			at, exponent = at+count, exponent-count
			if count < 8 {
				break
			}
		}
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
