//! The CUDA driver API, through cudarc's declarations.
//!
//! cudarc's own wrappers panic on a symbol that an old driver lacks, and return an enum that a
//! new driver's error codes would not fit. So each call looks its symbol up, and takes an integer.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::ptr::null;

use cudarc::driver::sys::{
    self, CUcontext, CUdevice, CUdevice_attribute, CUdeviceptr, CUfunction, CUjit_option, CUmodule,
    CUstream, CUuuid,
};

use super::channel::announce;
use crate::gpu::Device;
use crate::gpu::fault::Fault;
use crate::sys::driver;

/// The library, once it is loaded.
#[derive(Clone, Copy)]
pub struct Driver(&'static libloading::Library);

/// Declares methods of `Driver`. A signature that is not cudarc's does not compile.
macro_rules! functions {
    ($($name:ident($($argument:ident: $kind:ty),*);)*) => {
        #[allow(non_snake_case, clippy::too_many_arguments)]
        impl Driver {$(
            pub unsafe fn $name(self, $($argument: $kind),*) -> Result<(), Fault> {
                const _: unsafe fn($($kind),*) -> sys::CUresult = sys::$name;
                let name = stringify!($name);
                announce(name);
                let function: unsafe extern "C" fn($($kind),*) -> u32 = unsafe { self.symbol(name)? };
                self.check(name, unsafe { function($($argument),*) })
            }
        )*}
    };
}

functions! {
    cuInit(flags: c_uint);
    cuDriverGetVersion(version: *mut c_int);
    cuDeviceGetCount(count: *mut c_int);
    cuDeviceGet(device: *mut CUdevice, ordinal: c_int);
    cuDeviceGetName(name: *mut c_char, length: c_int, device: CUdevice);
    cuDeviceGetUuid(uuid: *mut CUuuid, device: CUdevice);
    cuDeviceGetUuid_v2(uuid: *mut CUuuid, device: CUdevice);
    cuDeviceTotalMem_v2(bytes: *mut usize, device: CUdevice);
    cuDeviceGetAttribute(value: *mut c_int, attribute: CUdevice_attribute, device: CUdevice);
    cuDevicePrimaryCtxRetain(context: *mut CUcontext, device: CUdevice);
    cuDevicePrimaryCtxRelease_v2(device: CUdevice);
    cuCtxSetCurrent(context: CUcontext);
    cuCtxSynchronize();
    cuMemAlloc_v2(pointer: *mut CUdeviceptr, bytes: usize);
    cuMemcpyHtoD_v2(to: CUdeviceptr, from: *const c_void, bytes: usize);
    cuMemcpyDtoH_v2(to: *mut c_void, from: CUdeviceptr, bytes: usize);
    cuModuleLoadDataEx(module: *mut CUmodule, image: *const c_void, count: c_uint,
        options: *mut CUjit_option, values: *mut *mut c_void);
    cuModuleGetFunction(function: *mut CUfunction, module: CUmodule, name: *const c_char);
    cuLaunchKernel(function: CUfunction, grid_x: c_uint, grid_y: c_uint, grid_z: c_uint,
        block_x: c_uint, block_y: c_uint, block_z: c_uint, shared_bytes: c_uint, stream: CUstream,
        parameters: *mut *mut c_void, extra: *mut *mut c_void);
}

impl Driver {
    pub fn load() -> Result<Self, Fault> {
        announce("dlopen");
        driver::load_cuda().map(Self).map_err(Fault::NoLibrary)
    }

    /// # Safety
    /// `F` is the function's signature.
    unsafe fn symbol<F: Copy>(self, name: &str) -> Result<F, Fault> {
        let found = unsafe { self.0.get::<F>(name.as_bytes()) };
        (found.map(|symbol| *symbol)).map_err(|_| Fault::MissingSymbol(name.into()))
    }

    fn check(self, call: &str, code: u32) -> Result<(), Fault> {
        type GetName = unsafe extern "C" fn(u32, *mut *const c_char) -> u32;
        if code == 0 {
            return Ok(());
        }
        let mut name = null();
        // SAFETY: the driver leaves null, or a pointer to a static C string.
        let name = unsafe {
            if let Ok(get_name) = self.symbol::<GetName>("cuGetErrorName") {
                get_name(code, &mut name);
            }
            owned(name)
        };
        Err(Fault::Cuda {
            call: call.into(),
            code,
            name,
            jit_log: None,
        })
    }

    /// The newest CUDA that the driver supports. It answers even where `cuInit` fails.
    pub fn version(self) -> Option<String> {
        let mut version = 0;
        // SAFETY: writes one integer.
        unsafe { self.cuDriverGetVersion(&mut version) }.ok()?;
        (version > 0).then(|| format!("{}.{}", version / 1000, version % 1000 / 10))
    }

    pub fn gpus(self) -> Result<Vec<Device>, Fault> {
        let mut count = 0;
        // SAFETY: writes one integer.
        unsafe {
            self.cuInit(0)?;
            self.cuDeviceGetCount(&mut count)?;
        }
        if count == 0 {
            // Most drivers say so from `cuInit`.
            self.check(
                "cuDeviceGetCount",
                sys::CUresult::CUDA_ERROR_NO_DEVICE as u32,
            )?;
        }
        (0..count).map(|ordinal| self.gpu(ordinal)).collect()
    }

    fn gpu(self, ordinal: c_int) -> Result<Device, Fault> {
        use CUdevice_attribute::{
            CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR as MAJOR,
            CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR as MINOR,
        };
        let (mut device, mut bytes, mut major, mut minor) = (0, 0, 0, 0);
        let mut name = [0u8; 256];
        let [mut card, mut instance] = [CUuuid { bytes: [0; 16] }; 2];
        // SAFETY: each call writes a live value of its type; the name is given its length.
        unsafe {
            self.cuDeviceGet(&mut device, ordinal)?;
            self.cuDeviceGetName(name.as_mut_ptr().cast(), name.len() as c_int, device)?;
            self.cuDeviceTotalMem_v2(&mut bytes, device)?;
            self.cuDeviceGetAttribute(&mut major, MAJOR, device)?;
            self.cuDeviceGetAttribute(&mut minor, MINOR, device)?;
            self.cuDeviceGetUuid(&mut card, device)?;
            // Only the second version, from CUDA 11.4, tells a MIG instance from its card.
            if self.cuDeviceGetUuid_v2(&mut instance, device).is_err() {
                instance = card;
            }
        }
        let hex = format!(
            "{:032x}",
            u128::from_be_bytes(instance.bytes.map(|byte| byte as u8))
        );
        let kind = if instance.bytes == card.bytes {
            "GPU"
        } else {
            "MIG"
        };
        Ok(Device {
            name: text(&name),
            uuid: [
                kind,
                &hex[..8],
                &hex[8..12],
                &hex[12..16],
                &hex[16..20],
                &hex[20..],
            ]
            .join("-"),
            memory_bytes: bytes as u64,
            compute: format!("{major}.{minor}"),
        })
    }
}

pub fn text(buffer: &[u8]) -> String {
    let end = memchr::memchr(0, buffer).unwrap_or(buffer.len());
    String::from_utf8_lossy(&buffer[..end]).trim().to_owned()
}

/// # Safety
/// `text` is null or a C string.
unsafe fn owned(text: *const c_char) -> Option<String> {
    (!text.is_null()).then(|| {
        unsafe { CStr::from_ptr(text) }
            .to_string_lossy()
            .into_owned()
    })
}
