//! The checks in their order, from the kernel driver up. Nothing above a broken layer is blamed.

use super::diagnosis::diagnose;
use super::fault::Fault;
use super::layer::Layer;
use super::lease::{self, BY_BUS, MASK};
use super::probe::{Inventory, SIDE};
use super::wording::{describe, label};
use super::{Check, Claim, Device, Status, frameworks, health, requirements, space, trial};
use crate::cancel;
use crate::config::GpuRequirements;
use crate::notice::Notice;
use crate::sys::machine::Host;
use crate::sys::{driver, host};

/// The first broken layer.
type Broken = (Layer, Notice);

struct Examination<'a> {
    wanted: &'a GpuRequirements,
    host: Host,
    claim: Claim,
    /// Whether the machine has a driver at all, and so a GPU that an eval might find.
    has_driver: bool,
    computes_wrongly: bool,
}

pub fn check(wanted: &GpuRequirements, lease: Option<u32>) -> Claim {
    let mut layers = vec![
        Layer::Kernel,
        Layer::Library,
        Layer::Devices,
        Layer::Requirements,
    ];
    layers.extend(lease.map(|_| Layer::Lease));
    layers.extend([Layer::Smoke, Layer::Health]);
    for framework in &wanted.frameworks {
        if !layers.contains(&Layer::Framework(*framework)) {
            layers.push(Layer::Framework(*framework));
        }
    }
    let mut examination = Examination {
        wanted,
        host: host::read(),
        claim: Claim::default(),
        has_driver: true,
        computes_wrongly: false,
    };
    if let Err(broken) = examination.climb(lease, &layers) {
        examination.stop_at(broken, &layers);
    }
    let room = [
        ("shared memory", space::shared_memory()),
        ("disk", space::disk()),
    ];
    for (name, finding) in room {
        if let Some((status, notice)) = finding {
            examination.note(name, status, notice);
        }
    }
    examination.claim
}

impl Examination<'_> {
    fn note(&mut self, name: &str, status: Status, notice: Notice) {
        self.claim.runner.checks.push(Check {
            name: name.into(),
            status,
            notice,
        });
    }

    fn pass(&mut self, layer: Layer, seen: impl Into<String>) {
        self.note(layer.name(), Status::Ok, Notice::new(seen));
    }

    fn climb(&mut self, lease: Option<u32>, layers: &[Layer]) -> Result<(), Broken> {
        self.inventory(lease.is_some())?;
        let fitting = requirements::select(self.wanted, &self.claim.runner);
        let fitting = fitting.map_err(|notice| (Layer::Requirements, notice))?;
        self.pass(
            Layer::Requirements,
            format!("met by {}", describe(&fitting)),
        );
        let visible = std::mem::replace(&mut self.claim.runner.gpus, fitting);
        if let Some(count) = lease {
            self.lease(count as usize, &visible)?;
        }
        self.trial()?;
        for layer in layers {
            if let Layer::Framework(framework) = layer {
                let seen = frameworks::check(*framework, &self.claim);
                self.pass(*layer, seen.map_err(|notice| (*layer, notice))?);
            }
        }
        Ok(())
    }

    /// The three lowest layers, which one look at the driver settles together.
    fn inventory(&mut self, will_lease: bool) -> Result<(), Broken> {
        // A mask's indices mean what they do in the user's own order.
        let by_bus = (will_lease && self.host.mask.is_none()).then_some(BY_BUS);
        let found = Inventory::take(by_bus.as_slice())
            .map_err(|fault| diagnose(&fault, None, &self.host))?;
        self.claim.environment = driver::environment();
        self.has_driver = !matches!(found.gpus, Err(Fault::NoLibrary(_)));
        self.claim.runner = found.runner(&self.host);
        for (layer, seen) in found.climb(&self.host) {
            self.pass(layer, seen.map_err(|notice| (layer, notice))?);
        }
        Ok(())
    }

    fn lease(&mut self, count: usize, visible: &[Device]) -> Result<(), Broken> {
        let lease = lease::acquire(&self.claim.runner.gpus, count);
        let lease = lease.map_err(|notice| (Layer::Lease, notice))?;
        let mut seen = lease.gpus.iter().map(label).collect::<Vec<_>>().join(", ");
        if let seconds @ 1.. = lease.waited.as_secs() {
            seen += &format!(", after waiting {seconds} s");
        }
        self.pass(Layer::Lease, seen);
        self.claim.waited = lease.waited;
        let confined = lease::environment(&lease.gpus, visible, self.host.mask.is_some());
        self.claim.environment.extend(confined);
        (self.claim.runner.gpus, self.claim.locks) = (lease.gpus, lease.locks);
        Ok(())
    }

    /// Smoke and health, in the environment that the eval will have.
    fn trial(&mut self) -> Result<(), Broken> {
        let gpus = self.claim.runner.gpus.clone();
        let trials = trial::run(&self.claim).map_err(|fault| (Layer::Smoke, fault.into()))?;
        if let Some((fault, notice)) = trial::worst_fault(&gpus, &trials, |_| true) {
            self.computes_wrongly = matches!(fault, Fault::Wrong(_));
            return Err((Layer::Smoke, notice));
        }
        let on = describe(&gpus);
        let seen =
            format!("a {SIDE}×{SIDE} matrix product, twice on {on}, equals the CPU's bit for bit");
        self.pass(Layer::Smoke, seen);

        let readings: Vec<_> = trials.into_iter().map(|trial| trial.health).collect();
        let errors = |reading: &health::Reading| reading.as_ref().ok()?.uncorrected_errors;
        self.claim.ecc_errors = readings.iter().map(errors).collect();
        let mut broken = Ok(());
        for (status, notice) in health::assess(&gpus, &readings) {
            match status {
                Status::Failed => broken = broken.and(Err((Layer::Health, notice))),
                _ => self.note(Layer::Health.name(), status, notice),
            }
        }
        broken
    }

    fn stop_at(&mut self, (broken, mut notice): Broken, layers: &[Layer]) {
        let excused = self.wanted.optional && !self.computes_wrongly && !cancel::requested();
        let status = match (excused, self.has_driver) {
            (false, _) => Status::Failed,
            (true, true) => Status::Warning,
            (true, false) => Status::Skipped,
        };
        if status == Status::Skipped {
            notice = Notice::new("no NVIDIA driver was found, and no GPU is required");
        }
        if excused {
            self.claim.runner.gpus.clear();
            // The report will say that no GPU was used, so the eval must not find one.
            let hidden = self
                .has_driver
                .then(|| (MASK.into(), driver::NO_DEVICES.into()));
            self.claim.environment = hidden.into_iter().collect();
        }
        self.claim.locks.clear();

        let mut failure = Some(notice);
        for layer in layers {
            let checks = &self.claim.runner.checks;
            if let Some(notice) = failure.take_if(|_| *layer == broken) {
                self.note(layer.name(), status, notice);
            } else if checks.iter().all(|check| check.name != layer.name()) {
                self.note(layer.name(), Status::Skipped, Notice::new("not checked"));
            }
        }
    }
}
