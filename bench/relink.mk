# Read after a build's own Makefile. DIRECTORY/libhook_profile-fi.la is that
# build's plug-in, with its objects in a random order.
plugin = prov_hook_profile_libhook_profile_fi_la

%/libhook_profile-fi.la: prov/hook/profile/libhook_profile-fi.la
	$($(plugin)_LINK) -rpath $(providerdir) \
		$$(shuf -e $($(plugin)_OBJECTS)) $($(plugin)_LIBADD) $(LIBS)
