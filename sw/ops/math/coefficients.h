// Written by fit.py. The constant coefficient is first, and errors are relative to the result.
#pragma once

#include <array>
#include <cstdint>

namespace vtpu::ops::coefficients {

// exp(x) - 1 = x + x^2 P(x) in [-0.347, 0.347], within 1.4e-08.
inline constexpr std::array kExp = {0.49999997F, 0.166665465F, 0.0416674353F, 0.00836627744F, 0.00138707261F};

// log(1 + x) = x + x^2 P(x) in [-0.293, 0.415], within 4.2e-09.
inline constexpr std::array kLog = {-0.499999881F, 0.333333254F,  -0.250016093F, 0.200020149F,  -0.166084334F,
                                    0.14180544F,   -0.132473886F, 0.129151464F,  -0.0762413368F};

// -log(1 - erf(x)) = x + x P(x) in [0, 4], within 4.3e-09.
inline constexpr std::array kErf = {0.128379166F,     0.636619568F,     0.102776304F,
                                    -0.0191478226F,   -0.000169503386F, 0.00167567364F,
                                    -0.000637360383F, 0.00011885992F,   -9.38773064e-06F};

// log2(erfc(x)) = x P(x) in [0, 4], within 2.3e-08.
inline constexpr std::array kErfc = {-1.62790859F,     -0.91841644F,    -0.148481473F,   0.0282534808F,
                                     -0.000774486107F, -0.00148949178F, 0.000445514335F, -4.53585744e-05F};

// 2^x = 1 + x P(x) in [-0.5, 0.5], within 9.3e-08.
inline constexpr std::array kExp2 = {0.693147004F, 0.240222469F, 0.0555071123F, 0.00967129413F,
                                     0.00132694072F};

// cos(x) = 1 + x^2 P(x^2) in [0, 0.786], within 1.2e-10.
inline constexpr std::array kCos = {-0.5F, 0.0416666456F, -0.00138873106F, 2.44325438e-05F};

// sin(x) = x + x^3 P(x^2) in [0, 0.786], within 4.0e-09.
inline constexpr std::array kSin = {-0.166666552F, 0.00833218824F, -0.000195180852F};

// tan(x) = x + x^3 P(x^2) in [0, 0.786], within 1.8e-08.
inline constexpr std::array kTan = {0.333331555F,  0.1333884F,    0.0534076206F,
                                    0.0244439654F, 0.0030967677F, 0.00939958636F};

// asin(x) = x + x^3 P(x^2) in [0, 0.5], within 4.9e-09.
inline constexpr std::array kAsin = {0.166667521F, 0.0749530941F, 0.0454691499F, 0.0241847783F,
                                     0.0421583056F};

// atan(x) = x + x^3 P(x^2) in [0, 1], within 1.7e-08.
inline constexpr std::array kAtan = {-0.333331525F,  0.199937686F,  -0.142110243F,  0.106658928F,
                                     -0.0755199343F, 0.0432094261F, -0.0163665209F, 0.00292035984F};

// sinh(x) = x + x^3 P(x^2) in [0, 1], within 3.0e-10.
inline constexpr std::array kSinh = {0.166666672F, 0.00833331048F, 0.000198428956F, 2.78221319e-06F};

// atanh(x) = x + x^3 P(x^2) in [0, 0.172], within 2.5e-11.
inline constexpr std::array kAtanh = {0.333333313F, 0.200004861F, 0.142494112F, 0.121387221F};

// The first bits after the point.
inline constexpr std::array<uint32_t, 7> kTwoOverPi = {0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0,
                                                       0xdb629599, 0x3c439041, 0xfe5163ab};

}  // namespace vtpu::ops::coefficients
