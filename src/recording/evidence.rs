//! How many samples stand behind a selection's weights, which decides how much noise they have.

use super::{Evidence, MeasureUnit, Sample, Selection};

impl Selection<'_> {
    /// How many of the profiler's samples found the program at work. `None` if the amounts are
    /// exact, or the file does not say.
    pub fn samples_taken(&self, samples: &[Sample]) -> Option<f64> {
        let busy = samples.iter().filter(|sample| self.work(sample) > 0.0);
        match self.meaning.evidence {
            Evidence::EachRow => Some(busy.count() as f64),
            Evidence::Sampled { worth } => {
                Some(busy.fold(0.0, |sum, sample| sum + sample.value) / worth)
            }
            Evidence::Exact | Evidence::Unknown => None,
        }
    }

    /// Whether the samples of any stretch can be counted. The rows of a split span cannot, and bytes only give an estimate.
    pub fn counts_samples(&self) -> bool {
        self.scale.unit != MeasureUnit::Bytes
            && (self.unsplit_samples.is_none() || self.meaning.evidence != Evidence::EachRow)
            && self.samples_taken(&[]).is_some()
    }

    /// The work that one independent sample stands for. `None` as for `samples_taken`.
    ///
    /// Unequal weights are weaker evidence than equal ones, so for rows it is Σw²/Σw, which gives
    /// Kish's effective sample size.
    pub fn grain(&self) -> Option<f64> {
        let works = || self.samples.iter().map(|sample| self.work(sample));
        let all = works().sum::<f64>().max(f64::MIN_POSITIVE);
        match self.meaning.evidence {
            Evidence::EachRow => Some(works().map(|work| work * work).sum::<f64>() / all),
            _ => Some(all / self.samples_taken(&self.samples)?.max(1.0)),
        }
    }
}
