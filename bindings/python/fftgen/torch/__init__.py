"""The functions of `torch.fft` and a few more, as operators that PyTorch can differentiate and
compile, and the backend that `torch.compile(model, backend="fftgen")` finds.

`import fftgen.torch as fft` can take the place of `import torch.fft as fft`.
"""

from torch.fft import fftfreq, fftshift, ifftshift, rfftfreq

from . import _trigonometric
from ._backend import backend
from ._fourier import FOURIER
from ._signal import convolve, correlate, istft, stft

# fmt: off
__all__ = [  # noqa: RUF022
    "fft", "fft2", "fftn", "ifft", "ifft2", "ifftn",
    "rfft", "rfft2", "rfftn", "irfft", "irfft2", "irfftn",
    "hfft", "hfft2", "hfftn", "ihfft", "ihfft2", "ihfftn",
    "dct", "dctn", "idct", "idctn", "dst", "dstn", "idst", "idstn",
    "fftfreq", "rfftfreq", "fftshift", "ifftshift", "convolve", "correlate", "stft", "istft",
    "backend",
]
# fmt: on

fft = FOURIER["fft"].one_dim()
fft2 = FOURIER["fft2"].several_dims()
fftn = FOURIER["fftn"].several_dims()
ifft = FOURIER["ifft"].one_dim()
ifft2 = FOURIER["ifft2"].several_dims()
ifftn = FOURIER["ifftn"].several_dims()
rfft = FOURIER["rfft"].one_dim()
rfft2 = FOURIER["rfft2"].several_dims()
rfftn = FOURIER["rfftn"].several_dims()
irfft = FOURIER["irfft"].one_dim()
irfft2 = FOURIER["irfft2"].several_dims()
irfftn = FOURIER["irfftn"].several_dims()
hfft = FOURIER["hfft"].one_dim()
hfft2 = FOURIER["hfft2"].several_dims()
hfftn = FOURIER["hfftn"].several_dims()
ihfft = FOURIER["ihfft"].one_dim()
ihfft2 = FOURIER["ihfft2"].several_dims()
ihfftn = FOURIER["ihfftn"].several_dims()

dct = _trigonometric.one_dim("dct")
dctn = _trigonometric.several_dims("dctn")
idct = _trigonometric.one_dim("idct")
idctn = _trigonometric.several_dims("idctn")
dst = _trigonometric.one_dim("dst")
dstn = _trigonometric.several_dims("dstn")
idst = _trigonometric.one_dim("idst")
idstn = _trigonometric.several_dims("idstn")
