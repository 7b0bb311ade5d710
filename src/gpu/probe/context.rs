//! Running a kernel on one GPU.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_int, c_uint, c_void};
use std::ptr::null_mut;

use cudarc::driver::sys::{CUdevice, CUdeviceptr, CUfunction, CUjit_option};

use super::cuda::{Driver, text};
use crate::gpu::fault::Fault;

/// The thread's current context. Its memory and modules end with it.
pub struct Context {
    driver: Driver,
    device: CUdevice,
}

impl Context {
    /// Makes a listed GPU's primary context, the one that frameworks use, current.
    pub fn enter(driver: Driver, ordinal: usize) -> Result<Self, Fault> {
        let (mut device, mut handle) = (0, null_mut());
        // SAFETY: each call writes a live value of its type, or takes what the last one wrote.
        unsafe {
            driver.cuDeviceGet(&mut device, ordinal as c_int)?;
            driver.cuDevicePrimaryCtxRetain(&mut handle, device)?;
            let context = Self { driver, device };
            driver.cuCtxSetCurrent(handle)?;
            Ok(context)
        }
    }

    pub fn function(&self, ptx: &CStr, name: &CStr) -> Result<CUfunction, Fault> {
        let mut log = [0u8; 2048];
        let mut options = [
            CUjit_option::CU_JIT_ERROR_LOG_BUFFER,
            CUjit_option::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
        ];
        // A number is passed in place of the pointer, not behind it.
        let mut values = [log.as_mut_ptr().cast(), log.len() as *mut c_void];
        let (options, values) = (options.as_mut_ptr(), values.as_mut_ptr());
        let (mut module, mut function) = (null_mut(), null_mut());
        // SAFETY: both strings end in NUL, and the log outlives the call that writes it.
        unsafe {
            let mut loaded = self.driver.cuModuleLoadDataEx(
                &mut module,
                ptx.as_ptr().cast(),
                2,
                options,
                values,
            );
            if let Err(Fault::Cuda { jit_log, .. }) = &mut loaded {
                *jit_log = text(&log).lines().next().map(str::to_owned);
            }
            loaded?;
            self.driver
                .cuModuleGetFunction(&mut function, module, name.as_ptr())?;
        }
        Ok(function)
    }

    pub fn upload(&self, values: &[f32]) -> Result<CUdeviceptr, Fault> {
        let (mut pointer, bytes) = (0, size_of_val(values));
        // SAFETY: copies the slice into an allocation of its size.
        unsafe {
            self.driver.cuMemAlloc_v2(&mut pointer, bytes)?;
            self.driver
                .cuMemcpyHtoD_v2(pointer, values.as_ptr().cast(), bytes)?;
        }
        Ok(pointer)
    }

    pub fn download(&self, pointer: CUdeviceptr, count: usize) -> Result<Vec<f32>, Fault> {
        let mut values = vec![0.0; count];
        let bytes = size_of_val(values.as_slice());
        // SAFETY: fills the vector exactly; the driver checks the device's side.
        unsafe {
            self.driver
                .cuMemcpyDtoH_v2(values.as_mut_ptr().cast(), pointer, bytes)?
        };
        Ok(values)
    }

    /// Runs a kernel to its end.
    ///
    /// # Safety
    /// `function` is this context's, and `parameters` point at values of the types that it takes.
    pub unsafe fn launch(
        &self,
        function: CUfunction,
        [grid, block]: [[c_uint; 2]; 2],
        parameters: &mut [*mut c_void],
    ) -> Result<(), Fault> {
        let (stream, parameters, extra) = (null_mut(), parameters.as_mut_ptr(), null_mut());
        unsafe {
            self.driver.cuLaunchKernel(
                function, grid[0], grid[1], 1, block[0], block[1], 1, 0, stream, parameters, extra,
            )?;
            self.driver.cuCtxSynchronize()
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: gives back the one reference. Should that fail, the probe's exit frees it.
        let _ = unsafe { self.driver.cuDevicePrimaryCtxRelease_v2(self.device) };
    }
}
