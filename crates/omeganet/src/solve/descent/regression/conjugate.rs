//! Carries a lasso's gradient step on to the best point in the plane of that step and the move
//! before it. While the signs hold, that is conjugate gradients, which needs half the steps.

use pulp::Simd;

use super::{Regression, Response};
use crate::solve::kernels;
use crate::solve::lanes::{Lanes, Real};

impl<T: Real> Regression<T> {
    /// Takes the accepted step for the whole of the last move.
    pub(super) fn start_moving(&mut self) {
        self.moved.clone_from(&self.step);
        self.moved_image.clone_from(&self.image);
    }

    /// Goes on from an accepted step, and returns what that gained. A change of sign can make it a
    /// loss, which is taken only if `credit` covers it.
    #[inline(always)]
    pub(super) fn go_on<S: Simd>(&mut self, simd: S, response: Response, credit: f64) -> f64 {
        let best = self.best_shares(simd, response);
        let gain = match best {
            Some(shares) => self.gain(simd, shares),
            None => f64::NEG_INFINITY,
        };
        let Some((of_step, of_move)) = best.filter(|_| gain + credit >= 0.0) else {
            self.start_moving();
            return 0.0;
        };
        let coefficients = (&mut self.moved, &self.step, &mut self.beta, 1.0);
        let gaps = (&mut self.moved_image, &self.image, &mut self.gap, -1.0);
        for (moved, step, total, sign) in [coefficients, gaps] {
            for at in 0..step.len() / Lanes::<T, S>::COUNT {
                let step = Lanes::load(simd, step, at);
                let more = of_step * step + of_move * Lanes::load(simd, moved, at);
                (step + more).store(moved, at);
                more.mul_add(more.constant(sign), Lanes::load(simd, total, at)).store(total, at);
            }
        }
        kernels::scale_into(simd, &mut self.entries, T::of(-self.diagonal), &self.beta);
        gain
    }

    /// The multiples of the step and of the last move that are best if no sign changes.
    #[inline(always)]
    fn best_shares<S: Simd>(
        &self,
        simd: S,
        response: Response,
    ) -> Option<(Lanes<T, S>, Lanes<T, S>)> {
        let zero = T::zero().splat(simd);
        let [mut across, mut own, mut along_step, mut along_move] = [zero; 4];
        let rows =
            [&self.beta, &self.gap, &self.settled, &self.step, &self.moved, &self.moved_image];
        kernels::each(
            simd,
            rows,
            #[inline(always)]
            |[beta, gap, settled, step, moved, moved_image]| {
                let slope = beta.abs().if_above(zero, settled - gap, zero);
                (across, own) =
                    (step.mul_add(moved_image, across), moved.mul_add(moved_image, own));
                (along_step, along_move) =
                    (slope.mul_add(step, along_step), slope.mul_add(moved, along_move));
            },
        );
        // The factor keeps two parallel directions from cancelling.
        let (across, own) = (T::sum(across).wide(), 1.0001 * T::sum(own).wide());
        let (along_step, along_move) = (T::sum(along_step).wide(), T::sum(along_move).wide());
        let determinant = response.met * own - across * across;
        let of_step = zero.constant((across * along_move - own * along_step) / determinant);
        let of_move =
            zero.constant((across * along_step - response.met * along_move) / determinant);
        (determinant > 0.0).then_some((of_step, of_move))
    }

    /// How much the objective falls with these multiples, changes of sign included.
    #[inline(always)]
    fn gain<S: Simd>(&self, simd: S, (of_step, of_move): (Lanes<T, S>, Lanes<T, S>)) -> f64 {
        let (zero, half) = (of_step.constant(0.0), of_step.constant(0.5));
        let (mut rise, per_weight) = (zero, zero.constant(1.0 / self.weight));
        let Self { beta, gap, settled, step, image, moved, moved_image, thresholds, .. } = self;
        let rows = [beta, gap, settled, step, image, moved, moved_image, thresholds];
        kernels::each(
            simd,
            rows,
            #[inline(always)]
            |[beta, gap, settled, step, image, moved, moved_image, threshold]| {
                let more = of_step * step + of_move * moved;
                let slope = settled - gap + half * (of_step * image + of_move * moved_image);
                let kink = threshold * per_weight * (beta + more).abs() - settled * (beta + more);
                rise = rise + more * slope + (beta * (beta + more)).if_above(zero, zero, kink);
            },
        );
        -T::sum(rise).wide() * self.weight * self.diagonal
    }
}
