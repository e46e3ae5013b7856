import java.io.*;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.*;
import org.bouncycastle.crypto.*;
import org.bouncycastle.crypto.generators.*;
import org.bouncycastle.crypto.params.*;
import org.bouncycastle.crypto.signers.*;

/** BouncyCastle's side of test_xmss_peer.py. Answers each line of stdin with one of its own. */
public class XmssPeer {
    static final HexFormat HEX = HexFormat.of();
    static boolean hasLayers;
    static AsymmetricKeyParameter privateKey;

    public static void main(String[] arguments) throws IOException {
        var lines = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = lines.readLine()) != null; ) {
            String[] words = line.split("\t", -1);
            hasLayers = words[1].startsWith("XMSSMT");
            byte[] first = HEX.parseHex(words[2]), second = HEX.parseHex(words[3]);
            try {
                System.out.println(switch (words[0]) {
                    case "generate" -> HEX.formatHex(generate(first, second));
                    case "sign" -> HEX.formatHex(sign(ByteBuffer.wrap(first).getInt(), second));
                    default -> verify(first, second, HEX.parseHex(words[4]));
                });
            } catch (Exception error) {
                System.out.println(error);
            }
        }
    }

    static Signer signer(boolean signs, CipherParameters key, byte[] message) {
        Signer signer = hasLayers ? new XMSSMTSigner() : new XMSSSigner();
        signer.init(signs, key);
        signer.update(message, 0, message.length);
        return signer;
    }

    /** The key's first four bytes are its set's number. */
    static boolean verify(byte[] key, byte[] signature, byte[] message) {
        int number = ByteBuffer.wrap(key).getInt();
        CipherParameters parsed = hasLayers
            ? new XMSSMTPublicKeyParameters.Builder(XMSSMTParameters.lookupByOID(number)).withPublicKey(key).build()
            : new XMSSPublicKeyParameters.Builder(XMSSParameters.lookupByOID(number)).withPublicKey(key).build();
        return signer(false, parsed, message).verifySignature(signature);
    }

    static byte[] generate(byte[] set, byte[] seed) throws Exception {
        int number = ByteBuffer.wrap(set).getInt();
        SecureRandom random = SecureRandom.getInstance("SHA1PRNG"); // it depends on the seed alone
        random.setSeed(seed);
        AsymmetricCipherKeyPairGenerator generator =
            hasLayers ? new XMSSMTKeyPairGenerator() : new XMSSKeyPairGenerator();
        generator.init(hasLayers
            ? new XMSSMTKeyGenerationParameters(XMSSMTParameters.lookupByOID(number), random)
            : new XMSSKeyGenerationParameters(XMSSParameters.lookupByOID(number), random));
        AsymmetricCipherKeyPair pair = generator.generateKeyPair();
        privateKey = pair.getPrivate();
        return ((org.bouncycastle.util.Encodable) pair.getPublic()).getEncoded();
    }

    /** With the last key made, after passing over so many of its indexes. */
    static byte[] sign(int skipped, byte[] message) throws Exception {
        if (privateKey instanceof XMSSMTPrivateKeyParameters key) {
            key.extractKeyShard(skipped);
        } else {
            ((XMSSPrivateKeyParameters) privateKey).extractKeyShard(skipped);
        }
        Signer signer = signer(true, privateKey, message);
        byte[] signature = signer.generateSignature();
        privateKey = signer instanceof XMSSMTSigner layered
            ? layered.getUpdatedPrivateKey()
            : ((XMSSSigner) signer).getUpdatedPrivateKey();
        return signature;
    }
}
