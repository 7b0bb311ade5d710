//! What Windows says of the machine.

use std::path::Path;
use std::ptr::{null, null_mut};
use std::time::Duration;

use windows_sys::Win32::Devices::DeviceAndDriverInstallation::{
    DIGCF_ALLCLASSES, DIGCF_PRESENT, SP_DEVINFO_DATA, SetupDiDestroyDeviceInfoList,
    SetupDiEnumDeviceInfo, SetupDiGetClassDevsW, SetupDiGetDeviceInstanceIdW,
};

use super::win32::wide;
use crate::sys::machine::{Host, mask};

/// Windows tries a closed port again and again, for two seconds, before it says so.
pub const CONNECT_WITHIN: Duration = Duration::from_secs(3);

pub const HOME: &str = "USERPROFILE";

pub fn read() -> Host {
    Host {
        has_card: has_card(),
        mask: mask(),
        ..Host::default()
    }
}

/// Whether a device of NVIDIA's is on the PCI bus, with a driver or without.
fn has_card() -> bool {
    let mut device = SP_DEVINFO_DATA {
        cbSize: size_of::<SP_DEVINFO_DATA>() as u32,
        ..Default::default()
    };
    let (bus, which) = (wide("PCI"), DIGCF_PRESENT | DIGCF_ALLCLASSES);
    let (mut index, mut found) = (0, false);
    // SAFETY: each buffer is given with its size, and every call fails on a list that is invalid.
    unsafe {
        let list = SetupDiGetClassDevsW(null(), bus.as_ptr(), null_mut(), which);
        while !found && SetupDiEnumDeviceInfo(list, index, &mut device) != 0 {
            let mut id = [0; 256];
            SetupDiGetDeviceInstanceIdW(
                list,
                &device,
                id.as_mut_ptr(),
                id.len() as u32,
                null_mut(),
            );
            found = String::from_utf16_lossy(&id)
                .to_uppercase()
                .contains("VEN_10DE");
            index += 1;
        }
        SetupDiDestroyDeviceInfoList(list);
    }
    found
}

pub fn system_name() -> Option<String> {
    Some("Windows".to_owned())
}

/// Shared memory comes from the paging file, and has no limit of its own.
pub fn shared_memory() -> Option<&'static Path> {
    None
}
