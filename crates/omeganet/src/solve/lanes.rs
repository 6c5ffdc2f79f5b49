//! Vector registers as numbers, in either precision and for any instruction set.
//!
//! Whatever computes with them must be inlined into [`vectorised!`] or [`enable`].

use std::ops::{Add, AddAssign, Div, Mul, MulAssign, Sub, SubAssign};

use pulp::Simd;

/// Evaluates an expression with the widest vectors that this processor has.
macro_rules! vectorised {
    (|$simd:ident| $body:expr) => {
        match pulp::Arch::new() {
            #[cfg(target_arch = "x86_64")]
            pulp::Arch::V4($simd) => $crate::solve::lanes::enable(
                $simd,
                #[inline(always)]
                || $body,
            ),
            #[cfg(target_arch = "x86_64")]
            pulp::Arch::V3($simd) => $crate::solve::lanes::enable(
                $simd,
                #[inline(always)]
                || $body,
            ),
            #[cfg(target_arch = "aarch64")]
            pulp::Arch::Neon($simd) => $crate::solve::lanes::enable(
                $simd,
                #[inline(always)]
                || $body,
            ),
            _ => {
                let $simd = pulp::Scalar;
                $body
            }
        }
    };
}
pub(super) use vectorised;

/// The `FnOnce` bound matters: any other closure is called through a shim that is not inlined.
#[inline(always)]
pub fn enable<S: Simd, R>(simd: S, work: impl FnOnce() -> R) -> R {
    simd.vectorize(work)
}

/// `f32` where it is accurate enough, because it halves the memory traffic; otherwise `f64`.
pub trait Real:
    num_traits::Float + Default + AddAssign + SubAssign + MulAssign + Send + Sync + 'static
{
    /// Entries in a cache line, which is also the widest vector. Slices are padded to it with zeros.
    const LINE: usize = 64 / size_of::<Self>();
    type Register<S: Simd>: Copy + Send;

    fn of(x: f64) -> Self;
    fn wide(self) -> f64;
    fn registers<S: Simd>(x: &[Self]) -> &[Self::Register<S>];
    fn registers_mut<S: Simd>(x: &mut [Self]) -> &mut [Self::Register<S>];
    fn splat<S: Simd>(self, simd: S) -> Lanes<Self, S>;
    fn apply<S: Simd>(operation: Operation<Self::Register<S>>, a: Lanes<Self, S>)
    -> Lanes<Self, S>;
    fn sum<S: Simd>(a: Lanes<Self, S>) -> Self;
    fn largest<S: Simd>(a: Lanes<Self, S>) -> Self;

    /// Like `max`, but one instruction, as it makes no promise about NaN.
    #[inline(always)]
    fn larger(self, other: Self) -> Self {
        if self > other { self } else { other }
    }
}

/// A vector register, with the proof that the processor has it.
#[derive(Clone, Copy)]
pub struct Lanes<T: Real, S: Simd>(pub T::Register<S>, pub S);

/// What is done to a register, with the other operands.
pub enum Operation<R> {
    Add(R),
    Sub(R),
    Mul(R),
    Div(R),
    Max(R),
    Min(R),
    Abs,
    Sqrt,
    MulAdd(R, R),
    IfAbove(R, R, R),
}

macro_rules! real {
    ($real:ty, $register:ident: $split:ident $split_mut:ident $splat:ident $add:ident $sub:ident $mul:ident $div:ident $max:ident $min:ident $abs:ident $sqrt:ident $mul_add:ident $above:ident $select:ident $sum:ident $largest:ident) => {
        impl Real for $real {
            type Register<S: Simd> = S::$register;

            #[inline(always)]
            fn of(x: f64) -> Self {
                x as $real
            }
            #[inline(always)]
            fn wide(self) -> f64 {
                self.into()
            }
            #[inline(always)]
            fn registers<S: Simd>(x: &[Self]) -> &[S::$register] {
                S::$split(x).0
            }
            #[inline(always)]
            fn registers_mut<S: Simd>(x: &mut [Self]) -> &mut [S::$register] {
                S::$split_mut(x).0
            }
            #[inline(always)]
            fn splat<S: Simd>(self, simd: S) -> Lanes<Self, S> {
                Lanes(simd.$splat(self), simd)
            }
            #[inline(always)]
            fn apply<S: Simd>(
                operation: Operation<S::$register>,
                Lanes(a, simd): Lanes<Self, S>,
            ) -> Lanes<Self, S> {
                let result = match operation {
                    Operation::Add(b) => simd.$add(a, b),
                    Operation::Sub(b) => simd.$sub(a, b),
                    Operation::Mul(b) => simd.$mul(a, b),
                    Operation::Div(b) => simd.$div(a, b),
                    Operation::Max(b) => simd.$max(a, b),
                    Operation::Min(b) => simd.$min(a, b),
                    Operation::Abs => simd.$abs(a),
                    Operation::Sqrt => simd.$sqrt(a),
                    Operation::MulAdd(b, c) => simd.$mul_add(a, b, c),
                    Operation::IfAbove(b, yes, no) => simd.$select(simd.$above(a, b), yes, no),
                };
                Lanes(result, simd)
            }
            #[inline(always)]
            fn sum<S: Simd>(a: Lanes<Self, S>) -> Self {
                a.1.$sum(a.0)
            }
            #[inline(always)]
            fn largest<S: Simd>(a: Lanes<Self, S>) -> Self {
                a.1.$largest(a.0)
            }
        }
    };
}
real!(f32, f32s: as_simd_f32s as_mut_simd_f32s splat_f32s add_f32s sub_f32s mul_f32s div_f32s
    max_f32s min_f32s abs_f32s sqrt_f32s mul_add_e_f32s greater_than_f32s select_f32s
    reduce_sum_f32s reduce_max_f32s);
real!(f64, f64s: as_simd_f64s as_mut_simd_f64s splat_f64s add_f64s sub_f64s mul_f64s div_f64s
    max_f64s min_f64s abs_f64s sqrt_f64s mul_add_e_f64s greater_than_f64s select_f64s
    reduce_sum_f64s reduce_max_f64s);

macro_rules! operators {
    ($($operation:ident $method:ident),+) => {$(
        impl<T: Real, S: Simd> $operation for Lanes<T, S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self { T::apply(Operation::$operation(other.0), self) }
        }
    )+};
}
operators!(Add add, Sub sub, Mul mul, Div div);

impl<T: Real, S: Simd> Lanes<T, S> {
    /// How many numbers a register holds.
    pub const COUNT: usize = size_of::<T::Register<S>>() / size_of::<T>();

    /// The register at index `at` of a padded slice.
    #[inline(always)]
    pub fn load(simd: S, from: &[T], at: usize) -> Self {
        Self(T::registers::<S>(from)[at], simd)
    }

    #[inline(always)]
    pub fn store(self, to: &mut [T], at: usize) {
        T::registers_mut::<S>(to)[at] = self.0;
    }

    /// A register like this one, with `x` in every lane.
    #[inline(always)]
    pub fn constant(self, x: f64) -> Self {
        T::of(x).splat(self.1)
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        T::apply(Operation::Max(other.0), self)
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        T::apply(Operation::Min(other.0), self)
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        T::apply(Operation::Abs, self)
    }

    #[inline(always)]
    pub fn sqrt(self) -> Self {
        T::apply(Operation::Sqrt, self)
    }

    /// `self · factor + term`.
    #[inline(always)]
    pub fn mul_add(self, factor: Self, term: Self) -> Self {
        T::apply(Operation::MulAdd(factor.0, term.0), self)
    }

    /// `yes` in the lanes that are above `bar`, and `no` in the others.
    #[inline(always)]
    pub fn if_above(self, bar: Self, yes: Self, no: Self) -> Self {
        T::apply(Operation::IfAbove(bar.0, yes.0, no.0), self)
    }

    /// One in the lanes that are above `bar`, and zero in the others.
    #[inline(always)]
    pub fn above(self, bar: Self) -> Self {
        self.if_above(bar, self.constant(1.0), self.constant(0.0))
    }

    /// Moved towards zero by `by`.
    #[inline(always)]
    pub fn soft(self, by: Self) -> Self {
        self - self.min(by).max(self.constant(0.0) - by)
    }
}
