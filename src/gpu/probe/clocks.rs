//! How fast the GPUs ran, which a timing depends on.

use nvml_wrapper::Device;
use nvml_wrapper::bitmasks::device::ThrottleReasons;
use nvml_wrapper::enum_wrappers::device::Clock;
use serde::{Deserialize, Serialize};

/// Reaching the power cap is no fault, but it slows the clock as heat does.
const HELD_DOWN: ThrottleReasons = ThrottleReasons::SW_POWER_CAP
    .union(ThrottleReasons::HW_SLOWDOWN)
    .union(ThrottleReasons::SW_THERMAL_SLOWDOWN)
    .union(ThrottleReasons::HW_THERMAL_SLOWDOWN)
    .union(ThrottleReasons::HW_POWER_BRAKE_SLOWDOWN);

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Clocks {
    pub mhz: Option<[u32; 2]>,
    samples: u32,
    throttled: u32,
}

impl Clocks {
    pub fn sample(&mut self, device: &Device) {
        let Ok(reasons) = device.current_throttle_reasons() else {
            return;
        };
        // An idle GPU lowers its clock by itself.
        if reasons.contains(ThrottleReasons::GPU_IDLE) {
            return;
        }
        self.samples += 1;
        self.throttled += u32::from(reasons.intersects(HELD_DOWN));
        if let Ok(now) = device.clock_info(Clock::SM) {
            let [low, high] = self.mhz.unwrap_or([now; 2]);
            self.mhz = Some([low.min(now), high.max(now)]);
        }
    }

    pub fn throttled_share(&self) -> Option<f64> {
        (self.samples > 0).then(|| f64::from(self.throttled) / f64::from(self.samples))
    }
}
